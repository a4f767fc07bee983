package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.execution.DimensionKeys;
import io.lanceidx.spark.execution.LateQuery;
import io.lanceidx.spark.execution.LateScan;
import io.lanceidx.spark.read.AggregatePushdown;
import io.lanceidx.spark.read.ValueCountsTable;
import io.lanceidx.spark.translate.Conditions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A demand's conjuncts and additions as a table's readers take them. Some parts are <em>late</em>:
 * they wait for a subquery or a dimension, and are bound after planning and before reading.
 */
final class ScanInputs {
  private final Conditions conditions;
  private final List<Filter> conjuncts = new ArrayList<>();
  private final List<Expression> taken = new ArrayList<>();
  private final List<Expression> left = new ArrayList<>();
  private final Map<ExprId, GroupKey> added = new HashMap<>();
  private final List<Expression> scalars = new ArrayList<>();
  private final List<Expression> withScalars = new ArrayList<>();

  private final List<DimensionKeys> joins = new ArrayList<>();
  private final List<LogicalPlan> dimensions = new ArrayList<>();

  private ScanInputs(Conditions conditions) {
    this.conditions = conditions;
  }

  static Outcome<ScanInputs> of(Demand demand, Conditions conditions) {
    ScanInputs inputs = new ScanInputs(conditions);
    List<Addition> additions =
        demand.additions().stream()
            .sorted(
                Comparator.comparing(
                    each -> !(each instanceof DimensionJoin join && join.kind().addsColumns())))
            .toList();
    for (Addition addition : additions) {
      Column column = conditions.columnOf(addition.key()).orElse(null);
      if (column == null || !inputs.add(addition, column)) {
        return Outcome.declined(
            addition instanceof DimensionJoin
                ? "a join's key is not a stored column"
                : "explode is not of one stored list of scalars");
      }
    }
    demand.conjuncts().stream()
        .filter(
            test ->
                additions.stream()
                    .noneMatch(
                        each -> each instanceof Addition.Elements list && list.implies(test)))
        .forEachOrdered(test -> (inputs.take(test) ? inputs.taken : inputs.left).add(test));
    return Outcome.accepted(inputs);
  }

  private boolean add(Addition addition, Column column) {
    if (addition instanceof Addition.Elements list) {
      boolean isFirst = added.values().stream().noneMatch(GroupKey.ByElement.class::isInstance);
      added.put(list.element().exprId(), new GroupKey.ByElement(column, list.emptyList()));
      return isFirst && IndexKind.LABEL_LIST.suits(column.type());
    }
    DimensionJoin join = (DimensionJoin) addition;
    for (int field = 0; field < join.values().size(); field++) {
      Attribute value = join.values().get(field);
      added.put(
          value.exprId(),
          new GroupKey.ByLookup(
              column,
              joins.size(),
              field,
              SparkTypes.orderedOf(value.dataType()).orElseThrow(),
              value.name(),
              join.likelyClasses()));
    }
    conjuncts.add(join.on(column).lateTest(joins.size(), join.likelyKeys()));
    joins.add(join.on(column));
    dimensions.add(join.rows());
    return column.type().isOrdered();
  }

  /**
   * A test that may throw must not see the rows that a condition before it, which Spark applies,
   * would drop.
   */
  private boolean take(Expression test) {
    Optional<Filter> plain = conditions.translate(test).toOptional();
    if (plain.isPresent()) {
      return (left.isEmpty() || !plain.get().mayThrow()) && conjuncts.add(plain.get());
    }
    Set<Column> columns =
        conditions
            .translate(withoutSubqueries(test, subquery -> new Literal(null, subquery.dataType())))
            .toOptional()
            .map(Filter::columns)
            .orElse(Set.of());
    if (!left.isEmpty()
        || columns.size() != 1
        || !columns.iterator().next().type().isOrdered()
        || test.exists(part -> part instanceof UserDefinedExpression)) {
      return false;
    }
    Column column = columns.iterator().next();
    conjuncts.add(
        new ValueTest.Late(
            column,
            joins.size() + withScalars.size(),
            Long.MAX_VALUE,
            column + " AGAINST (late value)"));
    withScalars.add(
        withoutSubqueries(
            test,
            subquery -> {
              scalars.add(subquery);
              return new BoundReference(scalars.size() - 1, subquery.dataType(), true);
            }));
    return true;
  }

  private static Expression withoutSubqueries(Expression test, UnaryOperator<Expression> standIn) {
    return Catalyst.replace(
        test,
        part ->
            part instanceof ScalarSubquery && part.children().isEmpty()
                ? Optional.of(standIn.apply(part))
                : Optional.empty());
  }

  /** What the readers filter by. */
  List<Filter> conjuncts() {
    return conjuncts;
  }

  /** The demand's conjuncts that the readers apply. */
  List<Expression> taken() {
    return taken;
  }

  /** Those that they can't. */
  List<Expression> left() {
    return left;
  }

  /** The key that gives each added column. */
  Map<ExprId, GroupKey> added() {
    return added;
  }

  boolean hasLateParts() {
    return !joins.isEmpty() || !scalars.isEmpty();
  }

  /** The node that gives the rows of a query with these inputs. */
  LogicalPlan scanOf(AggregatePushdown pushdown, List<Attribute> output) {
    return hasLateParts()
        ? LateScan.of(
            output, new LateQuery(pushdown, conditions, joins, withScalars), scalars, dimensions)
        : PlanCopies.withTable(conditions.relation(), new ValueCountsTable(pushdown), output);
  }
}
