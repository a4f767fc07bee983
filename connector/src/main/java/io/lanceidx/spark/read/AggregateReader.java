package io.lanceidx.spark.read;

import io.lanceidx.core.exec.IndexedAggregateExec;
import io.lanceidx.core.plan.FragmentPushdownPlan;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.options.ReadOptions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.jspecify.annotations.Nullable;

/** Runs {@link IndexedAggregateExec} on a partition's fragments, and emits its partial rows. */
final class AggregateReader extends TaskReader<InternalRow> {
  record Factory(
      TableVersion table, AggregateQuery query, PartialLayout layout, ReadOptions options)
      implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      return new AggregateReader(
          this, ((LanceScan.Partition) partition).fragments(), taskCancellation());
    }
  }

  private final Factory scan;
  private final IndexedAggregateExec rows;
  private final Deque<InternalRow> spread = new ArrayDeque<>();

  AggregateReader(Factory scan, List<FragmentPushdownPlan> fragments, Runnable checkCancelled) {
    super(scan.table(), scan.options(), checkCancelled);
    this.scan = scan;
    this.rows = new IndexedAggregateExec(scan.query(), fragments, context);
  }

  @Override
  @Nullable InternalRow read() {
    if (!spread.isEmpty() || !rows.hasNext()) {
      return spread.poll();
    }
    InternalRow row = scan.layout().toSpark(rows.next());
    if (scan.layout().spreadFields().isEmpty()) {
      return row;
    }
    spread.addAll(SpreadCounts.of(row, scan.layout().spreadFields()));
    return spread.remove();
  }
}
