package io.lanceidx.spark.read;

import io.lanceidx.core.exec.RowReadExec;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.Batch;
import io.lanceidx.spark.convert.ColumnValuesVector;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.options.ReadOptions;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Runs {@link RowReadExec} on a partition's fragments, and emits its batches. */
final class RowReader extends TaskReader<ColumnarBatch> {
  record Factory(TableVersion table, RowQuery query, ReadOptions options)
      implements PartitionReaderFactory {
    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return true;
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      return new RowReader(this, (LanceScan.Partition) partition, taskCancellation());
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      throw new UnsupportedOperationException("Rows are read in columnar batches.");
    }
  }

  private final RowReadExec batches;
  private final List<DataType> types;

  RowReader(Factory scan, LanceScan.Partition partition, Runnable checkCancelled) {
    super(scan.table(), scan.options(), checkCancelled);
    Integer batchRows = scan.options().batchRows();
    this.types =
        scan.query().columns().stream().map(column -> SparkTypes.of(column.type())).toList();
    this.batches =
        new RowReadExec(
            partition.narrowed() == null ? scan.query() : scan.query().where(partition.narrowed()),
            partition.fragments(),
            batchRows == null ? OptionalInt.empty() : OptionalInt.of(batchRows),
            context);
  }

  @Override
  @Nullable ColumnarBatch read() {
    return batches.next().map(this::toSpark).orElse(null);
  }

  private ColumnarBatch toSpark(Batch batch) {
    ColumnVector[] vectors = new ColumnVector[types.size()];
    Arrays.setAll(vectors, i -> new ColumnValuesVector(types.get(i), batch.columns().get(i)));
    return new ColumnarBatch(vectors, batch.size());
  }

  @Override
  public void close() {
    try {
      batches.close();
    } finally {
      super.close();
    }
  }
}
