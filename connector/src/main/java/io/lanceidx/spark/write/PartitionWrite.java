package io.lanceidx.spark.write;

import io.lanceidx.core.lance.LanceRuntime;
import io.lanceidx.core.lance.write.FragmentWriter;
import io.lanceidx.core.lance.write.StagedFragments;
import io.lanceidx.core.lance.write.WriteTarget;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * One task of a save. Each attempt writes files of its own, and Spark hands the driver the result
 * of one attempt a partition, so retries and speculation double nothing.
 */
record PartitionWrite(WriteTarget target, StructType given, NameRule names, int mostRowsPerFile)
    implements FlatMapFunction<Iterator<InternalRow>, StagedFragments> {
  private static final long BATCH_BYTES = 8 << 20;

  /** Throws a {@link ColumnRefusal} if the DataFrame's columns don't fit the table. */
  RowEncoder encoder() {
    return new RowEncoder(given, target.schema(), names, target.format());
  }

  @Override
  public Iterator<StagedFragments> call(Iterator<InternalRow> rows) {
    return List.of(rows.hasNext() ? write(rows) : StagedFragments.NONE).iterator();
  }

  private StagedFragments write(Iterator<InternalRow> rows) {
    RowEncoder encoder = encoder();
    Schema schema = target.schema();
    int mostRows = target.mostRowsPerBatch();
    try (FragmentWriter writer = new FragmentWriter(target, mostRowsPerFile)) {
      while (rows.hasNext()) {
        TaskContext.get().killTaskIfInterrupted();
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(schema, LanceRuntime.allocator())) {
          batch.allocateNew();
          int size = 0;
          for (long bytes = 0; size < mostRows && bytes < BATCH_BYTES && rows.hasNext(); size++) {
            bytes += encoder.write(rows.next(), batch, size);
          }
          batch.setRowCount(size);
          writer.write(batch);
        }
      }
      return writer.finish();
    } catch (ColumnRefusal refusal) {
      throw refusal.in(target.location());
    }
  }
}
