package io.lanceidx.spark.rule.driver;

import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/** Puts a {@link DriverAnswerExec} on top of a physical plan that is small enough for one. */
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
      return DriverSteps.of(plan).isPresent() ? new DriverAnswerExec(plan) : plan;
    }
  }
}
