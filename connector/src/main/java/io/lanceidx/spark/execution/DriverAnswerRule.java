package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.PrivateApi;
import io.lanceidx.spark.read.AggregateScan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.Exchange;

/**
 * Puts a {@link DriverAnswerExec} on top of a physical plan, and below each of its broadcasts, that
 * is small enough for one. It also puts a {@link OneTaskExec} above a scan of one task.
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

  static boolean fitsDriver(SparkPlan plan) {
    return PrivateApi.DRIVER_STEPS.attempt(() -> DriverSteps.of(plan).isPresent()).orElse(false);
  }

  private static final class Wrap extends Rule<SparkPlan> {
    @Override
    public SparkPlan apply(SparkPlan plan) {
      SparkPlan homed = keepHomes(plan);
      // AQE hands over one stage at a time, and needs its exchange back on top.
      return homed instanceof Exchange ? belowBroadcasts(homed) : wrapped(homed);
    }

    private static SparkPlan wrapped(SparkPlan plan) {
      return fitsDriver(plan) ? new DriverAnswerExec(plan) : belowBroadcasts(plan);
    }

    private static SparkPlan belowBroadcasts(SparkPlan plan) {
      return plan instanceof DriverAnswerExec
          ? plan
          : plan.mapChildren(
              plan instanceof BroadcastExchangeExec ? Wrap::wrapped : Wrap::belowBroadcasts);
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
