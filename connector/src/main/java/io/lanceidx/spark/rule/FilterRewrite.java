package io.lanceidx.spark.rule;

import io.lanceidx.core.Outcome;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.TableRead;
import io.lanceidx.spark.translate.Conditions;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Moves a filter into the table when V2 can't express it and an index can answer it: RLIKE, a UDF,
 * {@code array_contains}. It moves all conjuncts or none, because one that may throw must see only
 * the rows that the others keep.
 */
final class FilterRewrite {
  private FilterRewrite() {}

  static Optional<LogicalPlan> of(org.apache.spark.sql.catalyst.plans.logical.Filter plan) {
    if (!(plan.child() instanceof DataSourceV2Relation relation
        && relation.table() instanceof LanceTable table)) {
      return Optional.empty();
    }
    TableRead read = table.read(relation.options());
    if (read.whyNothingIsPushed().isPresent()) {
      return Optional.empty();
    }
    Conditions conditions = new Conditions(relation, read.columns());
    return Outcome.all(Catalyst.conjuncts(plan.condition()), conditions::translate)
        .toOptional()
        .map(read::filterWith)
        .filter(
            filter ->
                read.planner()
                    .findsIndexes(filter, conditions.columnsBeyondV2(plan.condition(), filter)))
        .map(filter -> PlanCopies.withTable(relation, table.where(filter)));
  }
}
