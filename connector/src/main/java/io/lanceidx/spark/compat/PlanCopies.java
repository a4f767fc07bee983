package io.lanceidx.spark.compat;

import java.lang.reflect.Constructor;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder$;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/**
 * Copies of Catalyst nodes with some parts replaced. Their constructors differ between Spark
 * versions, so a copy goes by the parameters' names, and keeps all other arguments.
 */
public final class PlanCopies {
  private static final ClassValue<List<String>> PARAMETERS =
      new ClassValue<>() {
        @Override
        protected List<String> computeValue(Class<?> type) {
          return Arrays.stream(constructorOf(type).getParameters())
              .map(Parameter::getName)
              .toList();
        }
      };

  private PlanCopies() {}

  public static LogicalPlan withTable(DataSourceV2Relation relation, Table table) {
    return copy(relation, Map.of("table", table));
  }

  public static LogicalPlan withTable(
      DataSourceV2Relation relation, Table table, List<? extends Attribute> output) {
    return copy(relation, Map.of("table", table, "output", Catalyst.seq(output)));
  }

  /** The options were those of another source. */
  public static LogicalPlan withoutOptions(
      DataSourceV2Relation relation, Table table, List<? extends Attribute> output) {
    return copy(
        relation,
        Map.of(
            "table",
            table,
            "output",
            Catalyst.seq(output),
            "options",
            CaseInsensitiveStringMap.empty()));
  }

  public static Aggregate withResults(
      Aggregate aggregate, List<NamedExpression> results, LogicalPlan child) {
    return (Aggregate)
        copy(aggregate, Map.of("aggregateExpressions", Catalyst.seq(results), "child", child));
  }

  public static LogicalPlan withGroups(
      Aggregate aggregate,
      List<Expression> keys,
      List<NamedExpression> results,
      LogicalPlan child) {
    return copy(
        withResults(aggregate, results, child), Map.of("groupingExpressions", Catalyst.seq(keys)));
  }

  /** {@code sets} has one list of expressions for each copy of a row. */
  public static LogicalPlan withSets(
      Expand expand, List<List<Expression>> sets, List<Attribute> output, LogicalPlan child) {
    return copy(
        expand,
        Map.of(
            "projections",
            Catalyst.seq(sets.stream().map(Catalyst::seq).toList()),
            "output",
            Catalyst.seq(output),
            "child",
            child));
  }

  public static LogicalPlan withInputs(
      Join join, LogicalPlan left, LogicalPlan right, Option<Expression> condition) {
    return copy(join, Map.of("left", left, "right", right, "condition", condition));
  }

  public static LogicalPlan withWriteOption(CreateTableAsSelect create, String flag) {
    return copy(create, Map.of("writeOptions", Catalyst.with(create.writeOptions(), flag, "true")));
  }

  /** An append or an overwrite whose write is built, so that Spark builds none. */
  public static LogicalPlan withWrite(V2WriteCommand command, LogicalPlan query, Write write) {
    return copy((LogicalPlan) command, Map.of("query", query, "write", Option.apply(write)));
  }

  public static LogicalPlan withOperation(
      WriteDelta command, RowLevelOperation operation, LogicalPlan query) {
    DataSourceV2Relation relation = (DataSourceV2Relation) command.table();
    Table table =
        construct(
            RowLevelOperationTable.class,
            argumentsOf((RowLevelOperationTable) relation.table(), Map.of("operation", operation)));
    return copy(command, Map.of("table", withTable(relation, table), "query", query));
  }

  /** A node's argument of this name, if it has one. */
  public static Optional<Object> argumentOf(LogicalPlan node, String name) {
    return Optional.of(PARAMETERS.get(node.getClass()).indexOf(name))
        .filter(at -> at >= 0)
        .map(node::productElement);
  }

  /** The rows in partitions by a key, and in each in the order of a column. */
  public static LogicalPlan clustered(LogicalPlan rows, Expression key, Attribute order) {
    LogicalPlan spread =
        new RepartitionByExpression(
            Catalyst.seq(List.of(key)), rows, Option.empty(), Option.empty());
    Map<String, Object> arguments =
        Map.of(
            "order",
            Catalyst.seq(
                List.of(
                    SortOrder$.MODULE$.apply(
                        order, Ascending$.MODULE$, Catalyst.seq(List.<Expression>of())))),
            "global",
            false,
            "child",
            spread);
    return construct(
        Sort.class,
        PARAMETERS.get(Sort.class).stream()
            .map(name -> arguments.getOrDefault(name, Option.empty()))
            .toArray());
  }

  /** For a {@code CREATE} or a {@code REPLACE}. */
  public static LogicalPlan withSettings(
      LogicalPlan statement,
      TableSpec spec,
      scala.collection.immutable.Map<String, String> properties,
      scala.collection.immutable.Map<String, String> options) {
    return copy(
        statement,
        Map.of(
            "tableSpec",
            construct(
                TableSpec.class,
                argumentsOf(spec, Map.of("properties", properties, "options", options)))));
  }

  public static LogicalPlan withinPartitions(Sort sort) {
    return copy(sort, Map.of("global", false));
  }

  /** It passes on all columns of the new child. */
  public static LogicalPlan withGenerator(
      Generate generate, Expression generator, LogicalPlan child) {
    return copy(
        generate,
        Map.of(
            "generator",
            generator,
            "unrequiredChildIndex",
            Catalyst.seq(List.of()),
            "child",
            child));
  }

  /** The call of another function, without its FILTER clause. */
  public static Expression withUnfilteredFunction(AggregateExpression call, Expression function) {
    return call.makeCopy(
        argumentsOf(call, Map.of("aggregateFunction", function, "filter", Option.empty())));
  }

  /** The same join, where each task builds a table of its own. */
  public static SparkPlan withoutBroadcast(
      BroadcastHashJoinExec join, SparkPlan left, SparkPlan right) {
    Map<String, Object> arguments =
        Map.of(
            "leftKeys",
            join.leftKeys(),
            "rightKeys",
            join.rightKeys(),
            "joinType",
            join.joinType(),
            "buildSide",
            join.buildSide(),
            "condition",
            join.condition(),
            "left",
            left,
            "right",
            right,
            "isSkewJoin",
            false);
    return construct(
        ShuffledHashJoinExec.class,
        PARAMETERS.get(ShuffledHashJoinExec.class).stream().map(arguments::get).toArray());
  }

  static boolean canDropBroadcasts() {
    return Set.copyOf(PARAMETERS.get(ShuffledHashJoinExec.class))
        .equals(
            Set.of(
                "leftKeys",
                "rightKeys",
                "joinType",
                "buildSide",
                "condition",
                "left",
                "right",
                "isSkewJoin"));
  }

  public static LogicalPlan withChild(LogicalPlan parent, LogicalPlan child) {
    return parent.withNewChildren(Catalyst.seq(List.of(child)));
  }

  /** Whether the class's constructor has these parameters. */
  static boolean has(Class<?> type, String... parameters) {
    return PARAMETERS.get(type).containsAll(List.of(parameters));
  }

  /** That of a Scala class itself, which has the most parameters. */
  private static Constructor<?> constructorOf(Class<?> type) {
    return Collections.max(
        List.of(type.getConstructors()), Comparator.comparingInt(Constructor::getParameterCount));
  }

  private static <T> T construct(Class<T> type, Object[] arguments) {
    try {
      return type.cast(constructorOf(type).newInstance(arguments));
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("Can't make Spark's " + type.getSimpleName(), failure);
    }
  }

  private static LogicalPlan copy(LogicalPlan node, Map<String, Object> changes) {
    return node.makeCopy(argumentsOf(node, changes));
  }

  private static Object[] argumentsOf(scala.Product node, Map<String, Object> changes) {
    List<String> names = PARAMETERS.get(node.getClass());
    if (!names.containsAll(changes.keySet())) {
      throw new NoSuchFieldError(node.getClass().getName() + " lacks one of " + changes.keySet());
    }
    Object[] arguments = new Object[node.productArity()];
    Arrays.setAll(arguments, at -> changes.getOrDefault(names.get(at), node.productElement(at)));
    return arguments;
  }
}
