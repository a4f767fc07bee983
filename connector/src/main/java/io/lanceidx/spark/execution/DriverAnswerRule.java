package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.PrivateApi;
import io.lanceidx.spark.read.AggregateScan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/**
 * Puts a {@link DriverAnswerExec} on top of a physical plan that is small enough for one, and a
 * {@link OneTaskExec} above a scan of one task.
 */
public final class DriverAnswerRule extends ColumnarRule {
  /**
   * This hook is the only one that sees the finished plan in every Spark version, with and without
   * AQE.
   */
  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return new Wrap();
  }

  private static final class Wrap extends Rule<SparkPlan> {
    @Override
    public SparkPlan apply(SparkPlan plan) {
      SparkPlan homed = keepHomes(plan);
      return PrivateApi.DRIVER_STEPS.attempt(() -> DriverSteps.of(homed).isPresent()).orElse(false)
          ? new DriverAnswerExec(homed)
          : homed;
    }

    private static SparkPlan keepHomes(SparkPlan plan) {
      if (plan instanceof CoalesceExec coalesce
          && coalesce.numPartitions() == 1
          && endsInAggregateScan(plan)) {
        SparkPlan task = new OneTaskExec(keepHomes(coalesce.child()));
        task.copyTagsFrom(coalesce);
        return task;
      }
      return plan.mapChildren(Wrap::keepHomes);
    }

    private static boolean endsInAggregateScan(SparkPlan plan) {
      return plan instanceof LateScanExec
          || (plan instanceof BatchScanExec leaf && leaf.scan() instanceof AggregateScan)
          || (plan.children().nonEmpty() && endsInAggregateScan(plan.children().head()));
    }
  }
}
