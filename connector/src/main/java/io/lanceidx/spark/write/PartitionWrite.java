package io.lanceidx.spark.write;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.GivenColumns;
import io.lanceidx.core.storage.RowWriter;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.spark.task.Parcel;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of a write. Each attempt writes files of its own, and Spark hands the driver the result
 * of one attempt a partition, so retries and speculation double nothing.
 */
record PartitionWrite(WriteTarget target, GivenColumns columns, int mostRowsPerFile)
    implements DataWriterFactory {
  @Override
  public Writer createWriter(int partition, long task) {
    return new Writer(Engine.ofJvm().storage().writes().open(target, columns, mostRowsPerFile));
  }

  /** One task, outside a V2 write. */
  Iterator<WriterCommitMessage> writeAll(Iterator<InternalRow> rows) {
    try (Writer writer = createWriter(0, 0)) {
      rows.forEachRemaining(writer::write);
      return List.of(writer.commit()).iterator();
    }
  }

  record Writer(RowWriter files, @Nullable TaskContext task) implements DataWriter<InternalRow> {
    Writer(RowWriter files) {
      this(files, TaskContext.get());
    }

    @Override
    public void write(InternalRow row) {
      requireNonNull(task).killTaskIfInterrupted();
      files.write(new SparkRow(row, row.numFields()));
    }

    @Override
    public WriterCommitMessage commit() {
      return new Parcel<>(files.finish());
    }

    @Override
    public void abort() {
      files.abort();
    }

    @Override
    public void close() {
      files.close();
    }
  }
}
