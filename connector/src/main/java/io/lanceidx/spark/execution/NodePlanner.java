package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.Catalyst;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;

/** Plans {@link LateScan} and {@link JoinFallback}. */
public final class NodePlanner extends SparkStrategy {
  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof JoinFallback fallback) {
      return Catalyst.seq(
          List.of(new JoinFallbackExec(planLater(fallback.children().head()), fallback.budget())));
    }
    if (!(plan instanceof LateScan late)) {
      return Catalyst.seq(List.of());
    }
    return Catalyst.seq(
        List.of(
            late.toPhysical(
                Catalyst.list(late.children()).stream().map(this::planLater).toList())));
  }
}
