package io.lanceidx.spark.rule.driver;

import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.spark.read.AggregateScan;
import io.lanceidx.spark.rule.catalyst.Catalyst;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.jspecify.annotations.Nullable;

/**
 * Answers {@code collect} on the driver. For anything that needs an RDD, and for work that outruns
 * its budget, it runs its child as usual. Planning and EXPLAIN run nothing.
 */
public final class DriverAnswerExec extends SparkPlan {
  private static final long serialVersionUID = 1L;

  private final SparkPlan child;

  public DriverAnswerExec(SparkPlan child) {
    this.child = child;
  }

  @Override
  public InternalRow[] executeCollect() {
    DriverSteps steps = DriverSteps.of(child).orElse(null);
    AggregateScan.Answer answer =
        steps == null ? null : ((AggregateScan) steps.scan().scan()).answerHere().orElse(null);
    if (steps == null || answer == null) {
      return child.executeCollect();
    }
    report(steps.scan(), answer);
    return steps.applyTo(answer.rows()).toArray(InternalRow[]::new);
  }

  /** The scan's node shows the metrics, as it would after a task. */
  private void report(BatchScanExec scan, AggregateScan.Answer answer) {
    Map<String, Long> counts = new HashMap<>(Map.of("numOutputRows", (long) answer.rows().size()));
    Arrays.stream(Counter.values())
        .forEach(counter -> counts.put(counter.key(), answer.metrics().get(counter)));
    List<SQLMetric> metrics = new ArrayList<>();
    counts.forEach(
        (name, count) -> {
          SQLMetric metric = scan.metrics().apply(name);
          metric.add(count.longValue());
          metrics.add(metric);
        });
    SQLMetrics.postDriverMetricUpdates(
        sparkContext(),
        sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY()),
        Catalyst.seq(metrics));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child.execute();
  }

  @Override
  public String nodeName() {
    return "AnswerOnDriver";
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return child.output().toList();
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return Catalyst.seq(List.of(child));
  }

  @SuppressWarnings({"MissingOverride", "AmbiguousMethodReference"}) // The form of Scala 2.12.
  public SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> children) {
    return new DriverAnswerExec(children.head());
  }

  @SuppressWarnings("MissingOverride") // The form of Scala 2.13.
  public SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children) {
    return new DriverAnswerExec(children.head());
  }

  @Override
  public int productArity() {
    return 1;
  }

  @Override
  public Object productElement(int position) {
    return child;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof DriverAnswerExec;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DriverAnswerExec node && child.equals(node.child);
  }

  @Override
  public int hashCode() {
    return child.hashCode() + 1;
  }
}
