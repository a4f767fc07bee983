package io.lanceidx.spark.rule;

import io.lanceidx.core.change.ReplaceColumns;
import io.lanceidx.core.exec.Census;
import io.lanceidx.core.exec.CensusTaker;
import io.lanceidx.core.table.Column;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.TableRead;
import io.lanceidx.spark.translate.Conditions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.ShiftRightUnsigned;
import org.apache.spark.sql.catalyst.optimizer.ColumnPruning;
import org.apache.spark.sql.catalyst.optimizer.PruneFilters;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Turns an {@code UPDATE} of all or most rows into a backfill, which reads and writes only the
 * assigned columns.
 *
 * @param columns the assigned ones
 * @param query gives every row, a fragment at a time, with NULL in the other columns; no row if
 *     each column is assigned to itself
 */
record BackfillRewrite(List<String> columns, LogicalPlan query) {
  /** Takes Spark's query of the changed rows. Empty if those are to be written whole. */
  @SuppressWarnings("ReferenceEquality")
  static Optional<BackfillRewrite> of(LogicalPlan query, Expression condition, LanceTable table) {
    DataSourceV2Relation relation =
        (DataSourceV2Relation)
            query
                .find(node -> node instanceof DataSourceV2Relation leaf && leaf.table() == table)
                .get();
    if (!(query instanceof Project results)) {
      return Optional.empty();
    }
    TableRead read = table.read(relation.options());
    Map<String, Attribute> stored = new HashMap<>();
    relation.output().foreach(column -> stored.put(column.name(), column));
    Predicate<NamedExpression> isData =
        result -> read.columns().loaded().getFieldIndex(result.name()).isDefined();
    List<String> assigned =
        Catalyst.list(results.projectList()).stream()
            .filter(isData)
            .filter(
                result ->
                    !(result instanceof Alias alias ? alias.child() : (Expression) result)
                        .semanticEquals(stored.get(result.name())))
            .map(NamedExpression::name)
            .toList();
    if (assigned.isEmpty()) {
      return Optional.of(
          new BackfillRewrite(
              assigned, PruneFilters.apply(new Filter(Literal.FalseLiteral(), query))));
    }
    Project changed =
        projecting(
            results,
            result ->
                (isData.test(result) && !assigned.contains(result.name()))
                        || result.name().equals(Column.ROW_ID.root())
                    ? new Literal(null, ((Expression) result).dataType())
                    : null,
            results.child());
    Optional<LogicalPlan> rows =
        condition.equals(Literal.TrueLiteral())
            ? Optional.of(changed)
            : withTheOtherRows(changed, relation, read, assigned);
    return rows.map(all -> new BackfillRewrite(assigned, byFragment(ColumnPruning.apply(all))));
  }

  /** Where a count shows that the condition selects most rows. The others keep their values. */
  private static Optional<LogicalPlan> withTheOtherRows(
      Project changed, DataSourceV2Relation relation, TableRead read, List<String> assigned) {
    if (!(changed.child() instanceof Filter filter
        && filter.child() instanceof DataSourceV2Relation)) {
      return Optional.empty();
    }
    long selected = countOf(filter.condition(), relation, read).orElse(0L);
    long all = read.snapshot().liveRows();
    if (selected == all) {
      return Optional.of(PlanCopies.withChild(changed, relation));
    }
    if (2 * selected <= all
        || !read.snapshot().plainColumns().containsAll(assigned)
        || ReplaceColumns.whyNot(read.snapshot(), assigned).isPresent()) {
      return Optional.empty();
    }
    Project kept =
        projecting(
            changed,
            result ->
                assigned.contains(result.name())
                    ? relation.output().find(column -> column.name().equals(result.name())).get()
                    : null,
            new Filter(
                new Not(new EqualNullSafe(filter.condition(), Literal.TrueLiteral())), relation));
    return Optional.of(new Union(Catalyst.seq(List.of(changed, kept)), false, false));
  }

  private static Optional<Long> countOf(
      Expression condition, DataSourceV2Relation relation, TableRead read) {
    return new Conditions(relation, read.columns())
        .translate(condition)
        .toOptional()
        .filter(filter -> !filter.runsUsersCode())
        .map(filter -> read.census().where(List.of(filter)))
        .filter(new CensusTaker(read.options().joinCosts())::take)
        .map(Census::mostRows);
  }

  /** The same columns, each with the value that the function gives it, if it gives one. */
  private static Project projecting(
      Project columns, Function<NamedExpression, @Nullable Expression> valueOf, LogicalPlan child) {
    return new Project(
        Catalyst.seq(
            Catalyst.list(columns.projectList()).stream()
                .map(
                    column -> {
                      Expression value = valueOf.apply(column);
                      return value == null ? column : Catalyst.named(value, column.name());
                    })
                .toList()),
        child);
  }

  /** A scan gives whole fragments in order, and a projection keeps that. */
  private static LogicalPlan byFragment(LogicalPlan rows) {
    if (!rows.exists(node -> !(node instanceof Project || node instanceof DataSourceV2Relation))) {
      return rows;
    }
    Attribute address =
        rows.output().find(column -> column.name().equals(Column.ROW_ADDRESS.root())).get();
    return PlanCopies.clustered(
        rows,
        new ShiftRightUnsigned(address, new Literal(Integer.SIZE, DataTypes.IntegerType)),
        address);
  }
}
