package io.lanceidx.spark.rule;

import io.lanceidx.core.cost.SmallWork;
import io.lanceidx.spark.read.ValueCountsTable;
import io.lanceidx.spark.rule.catalyst.Catalyst;
import io.lanceidx.spark.rule.driver.LateInputs;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Spark shuffles the rows of a union or of grouping sets before it aggregates them, however few
 * they are. Where they come from small scans, this puts them in one partition, which needs no
 * shuffle.
 */
final class SmallInputs {
  private SmallInputs() {}

  static LogicalPlan gathered(LogicalPlan input) {
    return input.exists(node -> node instanceof Union || node instanceof Expand)
            && workOf(input).filter(SmallWork::fitsOneTask).isPresent()
        ? new Repartition(1, false, input)
        : input;
  }

  /** Empty for any other source, and for a node that could make any number of rows, as a join. */
  private static Optional<SmallWork> workOf(LogicalPlan plan) {
    if (plan instanceof DataSourceV2Relation scan
        && scan.table() instanceof ValueCountsTable rows) {
      return rows.smallWork();
    }
    if (plan instanceof Union) {
      return Catalyst.list(plan.children()).stream()
          .map(SmallInputs::workOf)
          .reduce((some, more) -> some.flatMap(work -> more.map(work::plus)))
          .orElseThrow();
    }
    if (plan instanceof Expand expand) {
      return workOf(expand.child()).map(work -> work.times(expand.projections().size()));
    }
    return plan instanceof Project
            || plan instanceof Filter
            || plan instanceof Repartition
            || plan instanceof LateInputs
        ? workOf(plan.children().head())
        : Optional.empty();
  }
}
