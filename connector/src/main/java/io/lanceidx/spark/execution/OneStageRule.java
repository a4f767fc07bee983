package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.compat.PrivateApi;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.CartesianProductExec;

/**
 * Takes the exchanges out of a plan that is small enough for the driver, since adaptive execution
 * would run a job for each before the driver saw the rest. What is left can still run as one task.
 * The same is done for the inputs of broadcasts and of late scans.
 */
public final class OneStageRule extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    return PrivateApi.HASH_JOINS.attempt(() -> whereSmall(plan)).orElse(plan);
  }

  private static SparkPlan whereSmall(SparkPlan plan) {
    if (!plan.exists(node -> node instanceof Exchange)) {
      return plan;
    }
    return !(plan instanceof Exchange) && DriverAnswerRule.fitsDriver(plan)
        ? inOneTask(plan)
        : inCollectedParts(plan);
  }

  private static SparkPlan inCollectedParts(SparkPlan plan) {
    return plan.mapChildren(
        plan instanceof BroadcastExchangeExec || plan instanceof LateScanExec
            ? OneStageRule::whereSmall
            : OneStageRule::inCollectedParts);
  }

  private static SparkPlan inOneTask(SparkPlan plan) {
    if (plan instanceof LateScanExec) {
      return inCollectedParts(plan);
    }
    List<SparkPlan> inputs =
        Catalyst.list(plan.children()).stream().map(OneStageRule::inOneTask).toList();
    if (plan instanceof Exchange) {
      return gathered(inputs.get(0));
    }
    if (plan.requiredChildDistribution()
        .exists(required -> required != UnspecifiedDistribution$.MODULE$)) {
      inputs = inputs.stream().map(OneStageRule::gathered).toList();
    }
    SparkPlan node;
    if (plan instanceof BroadcastHashJoinExec join) {
      node = PlanCopies.withoutBroadcast(join, inputs.get(0), inputs.get(1));
    } else if (plan instanceof BroadcastNestedLoopJoinExec join) {
      node = new CartesianProductExec(inputs.get(0), inputs.get(1), join.condition());
    } else {
      node = inputs.isEmpty() ? plan : plan.withNewChildren(Catalyst.seq(inputs));
    }
    node.copyTagsFrom(plan);
    return node;
  }

  private static SparkPlan gathered(SparkPlan plan) {
    return plan.outputPartitioning() instanceof SinglePartition$ ? plan : new OneTaskExec(plan);
  }
}
