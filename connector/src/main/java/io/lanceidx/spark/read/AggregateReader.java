package io.lanceidx.spark.read;

import io.lanceidx.core.exec.IndexedAggregateExec;
import io.lanceidx.core.plan.FragmentPushdownPlan;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.options.ReadOptions;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.jspecify.annotations.Nullable;

/** Runs {@link IndexedAggregateExec} on a partition's fragments, and emits its partial rows. */
final class AggregateReader extends TaskReader<InternalRow> {
  record Factory(
      TableVersion table,
      AggregateQuery query,
      IndexedAggregateExec.Merge merge,
      PartialLayout layout,
      ReadOptions options)
      implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      return new AggregateReader(this, ((LanceScan.Partition) partition).fragments());
    }
  }

  private final IndexedAggregateExec rows;
  private final PartialLayout layout;

  private AggregateReader(Factory scan, List<FragmentPushdownPlan> fragments) {
    super(scan.table(), scan.options());
    this.layout = scan.layout();
    this.rows =
        new IndexedAggregateExec(
            scan.query(), fragments, scan.options().verification(), scan.merge(), context);
  }

  @Override
  @Nullable InternalRow read() {
    return rows.hasNext() ? layout.toSpark(rows.next()) : null;
  }
}
