package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.CustomPlan;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;

/** Plans our own logical nodes. */
public final class NodePlanner extends SparkStrategy {
  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    return Catalyst.seq(
        plan instanceof CustomPlan node
            ? List.of(
                node.toPhysical(
                    Catalyst.list(node.children()).stream().map(this::planLater).toList()))
            : List.of());
  }
}
