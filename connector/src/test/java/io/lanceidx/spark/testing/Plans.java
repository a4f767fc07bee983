package io.lanceidx.spark.testing;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/** Looks into executed plans. */
public final class Plans {
  private Plans() {}

  public static List<BatchScanExec> scans(Dataset<?> query) {
    return nodes(query, BatchScanExec.class);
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
