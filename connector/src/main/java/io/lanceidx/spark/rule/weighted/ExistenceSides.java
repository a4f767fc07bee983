package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.cost.JoinCosts;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.compat.PrivateApi;
import io.lanceidx.spark.read.LanceTable;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * A semi or anti join only asks which values its right side holds. So that side can give its
 * distinct values in place of its rows, whether or not an aggregate stands above the join.
 */
public final class ExistenceSides {
  private ExistenceSides() {}

  /** For a plan whose aggregates have been dealt with. */
  public static LogicalPlan grouped(LogicalPlan plan) {
    if (plan instanceof Join join
        && !JoinSide.right(join).isOutput()
        && PrivateApi.JOIN_COPIES.isUsable()) {
      Optional<LogicalPlan> values = valuesOf(join);
      if (values.isPresent()) {
        return PlanCopies.withInputs(join, grouped(join.left()), values.get(), join.condition());
      }
    }
    return plan.mapChildren(ExistenceSides::grouped);
  }

  private static Optional<LogicalPlan> valuesOf(Join join) {
    LogicalPlan rows = join.right();
    if (join.isStreaming()
        || !rows.deterministic()
        || !join.condition().exists(Expression::deterministic)) {
      return Optional.empty();
    }
    List<Attribute> used =
        Catalyst.list(rows.output()).stream()
            .filter(join.references()::contains)
            .distinct()
            .toList();
    InputRequest request = new InputRequest(List.copyOf(used), List.of(), NeededDetail.PRESENCE);
    return WeightedRelation.of(reopened(rows))
        .filter(
            relation -> !used.isEmpty() && JoinCosts.areMany(relation.largestTable().mostRows()))
        .flatMap(
            relation ->
                WeightedInput.of(relation, request, Demand.ofInput(List.of(), List.of()))
                    .toOptional()
                    .map(
                        input ->
                            relation.withFallback(
                                selecting(
                                    used,
                                    column ->
                                        Catalyst.as(
                                            WeightedInput.onColumns(column, List.of(input)),
                                            column),
                                    input.plan()),
                                selecting(used, column -> column, rows))));
  }

  private static LogicalPlan selecting(
      List<Attribute> columns, Function<Attribute, NamedExpression> source, LogicalPlan rows) {
    return new Project(Catalyst.seq(columns.stream().map(source).toList()), rows);
  }

  /** An aggregate above the join may have been left to Spark. One below it stays as it is. */
  private static LogicalPlan reopened(LogicalPlan plan) {
    if (plan instanceof DataSourceV2Relation relation
        && relation.table() instanceof LanceTable table
        && table.refusal().isPresent()) {
      return PlanCopies.withTable(relation, table.undecided());
    }
    return plan instanceof Aggregate ? plan : plan.mapChildren(ExistenceSides::reopened);
  }
}
