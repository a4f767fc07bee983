package io.lanceidx.spark.compat;

import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.expressions.aggregate.V2Aggregator;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.connector.catalog.functions.AggregateFunction;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import scala.Option;
import scala.collection.JavaConverters;
import scala.math.BigInt;

/** Catalyst's trees from Java, in ways that hold on Spark 3.5 to 4.3 and Scala 2.12 and 2.13. */
@SuppressWarnings("deprecation") // JavaConverters is the only converter in both Scala versions.
public final class Catalyst {
  private Catalyst() {}

  public static <T> List<T> list(scala.collection.Seq<T> items) {
    return JavaConverters.seqAsJavaList(items);
  }

  public static <T> scala.collection.immutable.List<T> seq(List<T> items) {
    return JavaConverters.asScalaBuffer(items).toList();
  }

  public static <K, V> Map<K, V> map(scala.collection.Map<K, V> entries) {
    return JavaConverters.mapAsJavaMap(entries);
  }

  public static <T> scala.collection.Iterator<T> iterator(Iterator<T> items) {
    return JavaConverters.asScalaIterator(items);
  }

  public static <V> scala.collection.immutable.Map<String, V> with(
      scala.collection.immutable.Map<String, V> map, String key, V value) {
    return (scala.collection.immutable.Map<String, V>) map.<V>updated(key, value);
  }

  /** The plans among a node's arguments, and in those that are lists. */
  static <T> scala.collection.immutable.List<T> childrenAmong(
      List<Object> arguments, Class<T> plan) {
    return seq(
        arguments.stream()
            .flatMap(
                each ->
                    each instanceof scala.collection.Seq<?> items
                        ? list(items).stream()
                        : Stream.of(each))
            .filter(plan::isInstance)
            .map(plan::cast)
            .toList());
  }

  /** Whether the plan reads the previous step of a recursive query. Spark 3.5 lacks the class. */
  public static boolean isRecursive(LogicalPlan plan) {
    return plan.exists(node -> node.nodeName().equals("UnionLoopRef"));
  }

  public static Statistics statistics(long rows, long rowBytes) {
    return new Statistics(
        BigInt.apply(rows).$times(BigInt.apply(rowBytes)),
        Option.apply(BigInt.apply(rows)),
        Statistics.apply$default$3(),
        false);
  }

  /** Replaces the topmost parts for which there is a replacement, and does not look inside them. */
  public static Expression replace(Expression tree, Function<Expression, Optional<Expression>> by) {
    return by.apply(tree).orElseGet(() -> tree.mapChildren(child -> replace(child, by)));
  }

  /** Replaces the attributes that have a definition. */
  public static Expression substitute(Expression tree, Map<ExprId, Expression> definitions) {
    return definitions.isEmpty()
        ? tree
        : replace(
            tree,
            part ->
                part instanceof Attribute attribute
                    ? Optional.ofNullable(definitions.get(attribute.exprId()))
                    : Optional.empty());
  }

  /** Visits the tree from the top, going into a part only if the visitor returns true. */
  public static void walk(Expression tree, Predicate<Expression> visitor) {
    Deque<Expression> left = new ArrayDeque<>(List.of(tree));
    while (!left.isEmpty()) {
      Expression next = left.pop();
      if (visitor.test(next)) {
        List<Expression> children = list(next.children());
        for (int i = children.size() - 1; i >= 0; i--) {
          left.push(children.get(i));
        }
      }
    }
  }

  /** The operands of a chain of ANDs, from left to right. */
  public static List<Expression> conjuncts(Expression condition) {
    List<Expression> conjuncts = new ArrayList<>();
    walk(condition, part -> part instanceof And || !conjuncts.add(part));
    return conjuncts;
  }

  /** Those of a join's condition; none if it has none. */
  public static List<Expression> conjunctsOf(Join join) {
    return join.condition().isEmpty() ? List.of() : conjuncts(join.condition().get());
  }

  /** Nothing is planned or run until the result is asked to. */
  public static QueryExecution execution(SparkSession session, LogicalPlan plan) {
    return session.sessionState().executePlan(plan, session.sessionState().executePlan$default$2());
  }

  /** Plans a part of a query that is already running. */
  public static RDD<InternalRow> rowsOf(SparkSession session, LogicalPlan optimized) {
    optimized.setAnalyzed();
    return execution(session, optimized).toRdd();
  }

  /** The plan's rows on which all conjuncts are true. */
  public static LogicalPlan filtered(LogicalPlan plan, List<Expression> conjuncts) {
    return conjuncts.stream()
        .reduce(And::new)
        .<LogicalPlan>map(all -> new Filter(all, plan))
        .orElse(plan);
  }

  /** What each alias of a projection stands for. */
  public static Map<ExprId, Expression> aliases(Project project) {
    Map<ExprId, Expression> aliases = new HashMap<>();
    for (NamedExpression column : list(project.projectList())) {
      if (column instanceof Alias alias) {
        aliases.put(alias.exprId(), alias.child());
      }
    }
    return aliases;
  }

  /** Whether its result depends on nothing but its columns, and a JVM can work it out. */
  public static boolean isPure(Expression tree) {
    return tree.deterministic()
        && !tree.exists(
            part ->
                part instanceof PlanExpression<?>
                    || (part instanceof Unevaluable && !(part instanceof Attribute)));
  }

  /** Whether a second run of the query may give other rows. */
  public static boolean isRandom(Dataset<?> query) {
    return !query.queryExecution().analyzed().deterministic();
  }

  /** Whether it calls a function that the user wrote. */
  public static boolean hasUsersCode(Expression tree) {
    return tree.exists(
        part -> part instanceof UserDefinedExpression || part instanceof NonSQLExpression);
  }

  /**
   * Whether it is known to give a result for any row, so that it may also see rows which Spark
   * would drop first.
   */
  public static boolean cannotFail(Expression tree) {
    boolean safe =
        tree instanceof Attribute
            || tree instanceof BoundReference
            || tree instanceof Literal
            || tree instanceof GetStructField
            || tree instanceof BinaryComparison
            || tree instanceof And
            || tree instanceof Or
            || tree instanceof Not
            || tree instanceof In
            || tree instanceof InSet
            || tree instanceof IsNull
            || tree instanceof IsNotNull
            || tree instanceof If
            || tree instanceof CaseWhen
            || tree instanceof Coalesce
            || tree instanceof UnscaledValue
            || (tree instanceof Cast cast
                && cast.child().dataType() instanceof NumericType
                && (cast.dataType().equals(DataTypes.DoubleType)
                    || !withoutUpCasts(cast).equals(cast)))
            || ((tree instanceof Add || tree instanceof Subtract || tree instanceof Multiply)
                && holdsAnyResult(tree.dataType()));
    return safe && tree.children().forall(Catalyst::cannotFail);
  }

  /**
   * Spark gives a sum or a product of decimals all the digits that it can need, up to its limit.
   */
  private static boolean holdsAnyResult(DataType type) {
    return type instanceof DecimalType decimal
        ? decimal.precision() < DecimalType.MAX_PRECISION()
        : type.equals(DataTypes.DoubleType) || type.equals(DataTypes.FloatType);
  }

  /**
   * An integer without the casts around it that only widen it. Any other expression stays as it is.
   */
  public static Expression withoutWidening(Expression expression) {
    return expression instanceof Cast cast
            && cast.dataType() instanceof IntegralType
            && cast.child().dataType() instanceof IntegralType
            && Cast.canUpCast(cast.child().dataType(), cast.dataType())
        ? withoutWidening(cast.child())
        : expression;
  }

  public static <T> scala.collection.immutable.Set<T> set(List<T> items) {
    return seq(items).toSet();
  }

  /** The expression under the attribute's name and id, so that the plan above still finds it. */
  public static Alias as(Expression expression, Attribute attribute) {
    return new Alias(
        expression,
        attribute.name(),
        attribute.exprId(),
        attribute.qualifier(),
        Option.apply(attribute.metadata()),
        seq(List.<String>of()));
  }

  /**
   * The tree with each constant part worked out. One that fails stays, to fail if a row reaches it.
   */
  public static Expression foldConstants(Expression tree) {
    if (!tree.foldable()) {
      return tree.mapChildren(Catalyst::foldConstants);
    }
    try {
      return new Literal(tree.eval(InternalRow.empty()), tree.dataType());
    } catch (Exception failure) { // Scala throws checked ones undeclared.
      return tree;
    }
  }

  /** The expression under a new name and id. */
  public static Alias named(Expression expression, String name) {
    return new Alias(
        expression,
        name,
        NamedExpression.newExprId(),
        seq(List.<String>of()),
        Option.empty(),
        seq(List.<String>of()));
  }

  /**
   * The expression without the casts around it that go to a wider kind of number, and so can't
   * fail.
   */
  public static Expression withoutUpCasts(Expression expression) {
    return expression instanceof Cast cast
            && cast.child().dataType() instanceof NumericType
            && cast.dataType() instanceof NumericType
            && Cast.canUpCast(cast.child().dataType(), cast.dataType())
        ? withoutUpCasts(cast.child())
        : expression;
  }

  /** As a user would write it: its columns have no qualifier. */
  public static String prettySql(Expression tree) {
    return replace(
            tree,
            part ->
                part instanceof Attribute column
                    ? Optional.of(column.withQualifier(seq(List.<String>of())))
                    : Optional.empty())
        .sql();
  }

  public static Expression literal(long value) {
    return new Literal(value, DataTypes.LongType);
  }

  /** The value where the condition is true, and NULL elsewhere. It is not evaluated there. */
  public static Expression when(Expression condition, Expression value) {
    if (condition instanceof If test
        && test.equals(when(test.predicate(), Literal.TrueLiteral()))) {
      return when(test.predicate(), value);
    }
    return condition.equals(Literal.TrueLiteral())
        ? value
        : new If(condition, value, new Literal(null, value.dataType()));
  }

  public static Expression cast(Expression value, DataType type) {
    return value.dataType().equals(type)
        ? value
        : new Cast(value, type, Option.apply(SQLConf.get().sessionLocalTimeZone()));
  }

  public static Expression sum(Expression value) {
    return new Sum(value).toAggregateExpression();
  }

  public static Expression orZero(Expression count) {
    return new Coalesce(seq(List.of(count, literal(0))));
  }

  public static <S extends Serializable, R> Expression aggregate(
      AggregateFunction<S, R> function, Expression... arguments) {
    return new V2Aggregator<>(function, seq(List.of(arguments)), 0, 0).toAggregateExpression();
  }
}
