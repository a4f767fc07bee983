package io.lanceidx.spark.rule.catalyst;

import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import scala.Option;

/**
 * Copies of Catalyst nodes with some parts replaced. Spark versions add arguments at the end of
 * these constructors, so a copy goes by the positions of the first ones and keeps the rest.
 */
public final class PlanCopies {
  private PlanCopies() {}

  public static LogicalPlan withTable(DataSourceV2Relation relation, Table table) {
    return withTable(relation, table, Catalyst.list(relation.output()));
  }

  public static LogicalPlan withTable(
      DataSourceV2Relation relation, Table table, List<? extends Attribute> output) {
    return PlanCopies.<LogicalPlan>withLeading(relation, table, Catalyst.seq(output));
  }

  public static Aggregate withResults(
      Aggregate aggregate, List<NamedExpression> results, LogicalPlan child) {
    return (Aggregate)
        PlanCopies.<LogicalPlan>withLeading(
            aggregate, aggregate.groupingExpressions(), Catalyst.seq(results), child);
  }

  /** {@code sets} has one list of expressions for each copy of a row. */
  public static LogicalPlan withSets(
      Expand expand, List<List<Expression>> sets, List<Attribute> output, LogicalPlan child) {
    return PlanCopies.<LogicalPlan>withLeading(
        expand,
        Catalyst.seq(sets.stream().map(Catalyst::seq).toList()),
        Catalyst.seq(output),
        child);
  }

  public static LogicalPlan withInputs(
      Join join, LogicalPlan left, LogicalPlan right, Option<Expression> condition) {
    return PlanCopies.<LogicalPlan>withLeading(join, left, right, join.joinType(), condition);
  }

  public static LogicalPlan withWriteOption(CreateTableAsSelect create, String flag) {
    return PlanCopies.<LogicalPlan>withLeading(
        create,
        create.name(),
        create.partitioning(),
        create.query(),
        create.tableSpec(),
        Catalyst.with(create.writeOptions(), flag, "true"));
  }

  public static LogicalPlan withArgument(LogicalPlan plan, int position, Object argument) {
    Object[] leading = new Object[position + 1];
    Arrays.setAll(leading, i -> i == position ? argument : plan.productElement(i));
    return withLeading(plan, leading);
  }

  public static TableSpec withSettings(
      TableSpec spec,
      scala.collection.immutable.Map<String, String> properties,
      scala.collection.immutable.Map<String, String> options) {
    try {
      return (TableSpec)
          TableSpec.class.getConstructors()[0].newInstance(
              argumentsOf(spec, properties, spec.provider(), options));
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("Can't copy the options of a new table.", failure);
    }
  }

  /** A scan that Spark has built, as one of another table. */
  public static LogicalPlan withTable(DataSourceV2ScanRelation built, Table table) {
    return PlanCopies.<LogicalPlan>withLeading(built, withTable(built.relation(), table));
  }

  public static LogicalPlan withinPartitions(Sort sort) {
    return PlanCopies.<LogicalPlan>withLeading(sort, sort.order(), false);
  }

  /** It passes on all columns of the new child. */
  public static LogicalPlan withGenerator(
      Generate generate, Expression generator, LogicalPlan child) {
    return withChild(
        PlanCopies.<LogicalPlan>withLeading(generate, generator, Catalyst.seq(List.of())), child);
  }

  /** The call of another function, without its FILTER clause. */
  public static Expression withUnfilteredFunction(AggregateExpression call, Expression function) {
    return PlanCopies.<Expression>withLeading(
        call, function, call.mode(), call.isDistinct(), Option.empty());
  }

  public static LogicalPlan withChild(LogicalPlan parent, LogicalPlan child) {
    return parent.withNewChildren(Catalyst.seq(List.of(child)));
  }

  private static <T extends TreeNode<T>> T withLeading(T node, Object... leading) {
    return node.makeCopy(argumentsOf(node, leading));
  }

  private static Object[] argumentsOf(scala.Product node, Object... leading) {
    Object[] arguments = new Object[node.productArity()];
    Arrays.setAll(arguments, i -> i < leading.length ? leading[i] : node.productElement(i));
    return arguments;
  }
}
