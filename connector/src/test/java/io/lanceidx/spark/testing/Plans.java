package io.lanceidx.spark.testing;

import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.execution.LateScanExec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/** Looks into executed plans. */
public final class Plans {
  private Plans() {}

  public static List<SparkPlan> scans(Dataset<?> query) {
    return nodes(query, SparkPlan.class).stream()
        .filter(node -> node instanceof BatchScanExec || node instanceof LateScanExec)
        .toList();
  }

  /**
   * The positions of the columns that a query's final ORDER BY starts with. If a key is no column
   * of the result, all of them: such a query in a test must have no ties.
   */
  public static List<Integer> sortKeys(Dataset<?> query) {
    LogicalPlan top = query.queryExecution().analyzed();
    List<Attribute> output = Catalyst.list(top.output());
    LogicalPlan plan = top;
    while (plan instanceof Project
        || plan instanceof GlobalLimit
        || plan instanceof LocalLimit
        || plan.nodeName().matches("Offset|WithCTE")) {
      plan = plan.children().head();
    }
    if (!(plan instanceof Sort sort && sort.global())) {
      return List.of();
    }
    List<Integer> keys =
        Catalyst.list(sort.order()).stream()
            .map(
                key ->
                    IntStream.range(0, output.size())
                        .filter(field -> output.get(field).semanticEquals(key.child()))
                        .findFirst()
                        .orElse(-1))
            .toList();
    return keys.contains(-1) ? IntStream.range(0, output.size()).boxed().toList() : keys;
  }

  /** From the top down, adaptive stages and subqueries included. */
  public static <T> List<T> nodes(Dataset<?> query, Class<T> type) {
    List<SparkPlan> nodes = new ArrayList<>();
    collect(query.queryExecution().executedPlan(), nodes);
    return nodes.stream().filter(type::isInstance).map(type::cast).toList();
  }

  private static boolean collect(SparkPlan node, List<SparkPlan> nodes) {
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      return collect(adaptive.executedPlan(), nodes);
    }
    if (node instanceof QueryStageExec stage) {
      return collect(stage.plan(), nodes);
    }
    nodes.add(node);
    node.subqueries().foreach(subquery -> collect(subquery, nodes));
    node.children().foreach(child -> collect(child, nodes));
    return true;
  }
}
