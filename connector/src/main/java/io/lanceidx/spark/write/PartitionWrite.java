package io.lanceidx.spark.write;

import io.lanceidx.core.lance.LanceRuntime;
import io.lanceidx.core.lance.write.FragmentWriter;
import io.lanceidx.core.lance.write.WriteTarget;
import io.lanceidx.spark.convert.Parcel;
import io.lanceidx.spark.options.WriteOptions;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of a write. Each attempt writes files of its own, and Spark hands the driver the result
 * of one attempt a partition, so retries and speculation double nothing.
 */
record PartitionWrite(WriteTarget target, StructType given, NameRule names, int mostRowsPerFile)
    implements DataWriterFactory {
  private static final long BATCH_BYTES = 8 << 20;

  /** Refuses columns that don't fit the table, before any task runs. */
  static PartitionWrite of(
      SparkSession spark, WriteTarget target, StructType given, WriteOptions options) {
    PartitionWrite write =
        new PartitionWrite(target, given, NameRule.of(spark), options.mostRowsPerFile());
    ColumnRefusal.naming(target.location(), write::encoder);
    return write;
  }

  private RowEncoder encoder() {
    return new RowEncoder(given, target.schema(), names, target.format());
  }

  @Override
  public DataWriter<InternalRow> createWriter(int partition, long task) {
    return new Writer();
  }

  /** One task, outside a V2 write. */
  Iterator<WriterCommitMessage> writeAll(Iterator<InternalRow> rows) {
    try (Writer writer = new Writer()) {
      rows.forEachRemaining(writer::write);
      return List.of(writer.commit()).iterator();
    }
  }

  private final class Writer implements DataWriter<InternalRow> {
    private final RowEncoder encoder = encoder();
    private final Schema schema = target.schema();
    private final int mostRows = target.mostRowsPerBatch();
    private final FragmentWriter files = new FragmentWriter(target, mostRowsPerFile);
    private @Nullable VectorSchemaRoot batch;
    private int rows;
    private long bytes;

    @Override
    public void write(InternalRow row) {
      if (batch == null) {
        TaskContext.get().killTaskIfInterrupted();
        batch = VectorSchemaRoot.create(schema, LanceRuntime.allocator());
        batch.allocateNew();
      }
      try {
        bytes += encoder.write(row, batch, rows++);
      } catch (ColumnRefusal refusal) {
        throw refusal.in(target.location());
      }
      if (rows == mostRows || bytes >= BATCH_BYTES) {
        flush();
      }
    }

    private void flush() {
      try (VectorSchemaRoot full = batch) {
        batch = null;
        if (full != null) {
          full.setRowCount(rows);
          files.write(full);
        }
      }
      rows = 0;
      bytes = 0;
    }

    @Override
    public WriterCommitMessage commit() {
      flush();
      return new Parcel<>(files.finish());
    }

    /** Lance tells the names of its files only when they are complete. */
    @Override
    public void abort() {
      files.finish().discard(target.location());
    }

    @Override
    public void close() {
      try (files) {
        if (batch != null) {
          batch.close();
        }
      }
    }
  }
}
