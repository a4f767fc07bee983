package io.lanceidx.spark.read;

import io.lanceidx.core.exec.RowReadExec;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.value.Batch;
import io.lanceidx.core.value.BatchStream;
import io.lanceidx.spark.convert.ColumnValuesVector;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.options.ReadOptions;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Emits a partition's rows in columnar batches. */
final class RowReader extends TaskReader<ColumnarBatch> {
  record Factory(TableVersion table, RowQuery query, ReadOptions options)
      implements ColumnarReaders {
    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      return open((LanceScan.Partition) partition, taskCancellation());
    }

    RowReader open(LanceScan.Partition partition, Runnable checkCancelled) {
      RowQuery narrowed = partition.narrowed() == null ? query : query.where(partition.narrowed());
      return new RowReader(
          table,
          query.columns(),
          options,
          checkCancelled,
          (batchRows, context) ->
              new RowReadExec(narrowed, partition.fragments(), batchRows, context));
    }
  }

  private final BatchStream batches;
  private final List<DataType> types;

  /** {@code open} is given the rows that a batch should have, if an option says so. */
  RowReader(
      TableVersion table,
      List<Column> columns,
      ReadOptions options,
      Runnable checkCancelled,
      BiFunction<OptionalInt, ReadContext, BatchStream> open) {
    super(table, options, checkCancelled);
    Integer batchRows = options.batchRows();
    this.types = columns.stream().map(column -> SparkTypes.of(column.type())).toList();
    this.batches =
        open.apply(batchRows == null ? OptionalInt.empty() : OptionalInt.of(batchRows), context);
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
