package io.lanceidx.spark.rule.driver;

import io.lanceidx.spark.rule.catalyst.Catalyst;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;

/** Plans {@link LateInputs} and {@link JoinFallback}. */
public final class LateInputsStrategy extends SparkStrategy {
  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof JoinFallback fallback) {
      return Catalyst.seq(
          List.of(new JoinFallbackExec(planLater(fallback.children().head()), fallback.budget())));
    }
    if (!(plan instanceof LateInputs late)) {
      return Catalyst.seq(List.of());
    }
    List<SparkPlan> children =
        Catalyst.list(late.children()).stream().map(this::planLater).toList();
    return Catalyst.seq(
        List.of(
            new LateInputsExec(
                Catalyst.seq(late.scalars()), Catalyst.seq(children), late.budget())));
  }
}
