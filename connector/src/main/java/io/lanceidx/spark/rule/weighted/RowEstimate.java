package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.plan.AggregatePlan;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.execution.JoinFallback;
import io.lanceidx.spark.read.AggregatePushdown;
import io.lanceidx.spark.read.LanceTable;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.internal.SQLConf;

/**
 * A bound on a plan's rows, and a guess at them. Spark's own statistics know nothing of a Lance
 * table yet.
 */
record RowEstimate(long most, long likely) {
  /** A file that Spark would broadcast says nothing of its rows. It is taken to have this many. */
  private static final long ROWS_OF_SMALL_FILE = 10_000;

  /** Empty if they may be any number. */
  static Optional<RowEstimate> of(LogicalPlan plan) {
    Optional<RowEstimate> limit =
        plan.maxRows().isEmpty()
            ? Optional.empty()
            : Optional.of(exactly((Long) plan.maxRows().get()));
    Optional<RowEstimate> found = LanceLeaves.occurIn(plan) ? aboveLance(plan) : bySpark(plan);
    return Stream.concat(limit.stream(), found.stream())
        .min(Comparator.comparingLong(RowEstimate::most));
  }

  private static Optional<RowEstimate> bySpark(LogicalPlan plan) {
    Statistics statistics = plan.stats();
    if (statistics.sizeInBytes().doubleValue()
        > (double) SQLConf.get().autoBroadcastJoinThreshold()) {
      return Optional.empty();
    }
    return Optional.of(
        exactly(
            statistics.rowCount().isEmpty()
                ? ROWS_OF_SMALL_FILE
                : statistics.rowCount().get().longValue()));
  }

  private static Optional<RowEstimate> aboveLance(LogicalPlan plan) {
    Optional<AggregatePlan> pushed = LanceLeaves.pushdownOf(plan).map(AggregatePushdown::plan);
    if (pushed.isPresent()) {
      return pushed.map(groups -> new RowEstimate(groups.mostRows(), groups.likelyRows()));
    }
    if (plan instanceof DataSourceV2Relation relation) {
      return Optional.of(
          exactly(((LanceTable) relation.table()).read(relation.options()).mostRows()));
    }
    if (plan instanceof DataSourceV2ScanRelation read) {
      return Optional.of(
          exactly(
              ((SupportsReportStatistics) read.scan())
                  .estimateStatistics()
                  .numRows()
                  .orElseThrow()));
    }
    if (plan instanceof Union) {
      return Catalyst.list(plan.children()).stream()
          .map(RowEstimate::of)
          .reduce((left, right) -> left.flatMap(first -> right.map(first::plus)))
          .orElseThrow();
    }
    boolean addsNoRows =
        plan instanceof Project
            || plan instanceof Filter
            || plan instanceof Aggregate
            || plan instanceof Sort
            || plan instanceof Window
            || plan instanceof RepartitionOperation
            || plan instanceof JoinFallback
            || (plan instanceof Join join && !JoinSide.right(join).isOutput());
    return addsNoRows ? of(plan.children().head()) : Optional.empty();
  }

  private static RowEstimate exactly(long rows) {
    return new RowEstimate(rows, rows);
  }

  private RowEstimate plus(RowEstimate other) {
    return new RowEstimate(
        (long) ((double) most + (double) other.most),
        (long) ((double) likely + (double) other.likely));
  }
}
