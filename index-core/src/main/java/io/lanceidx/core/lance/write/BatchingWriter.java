package io.lanceidx.core.lance.write;

import io.lanceidx.core.lance.arrow.StoredSchema;
import io.lanceidx.core.lance.encode.ColumnRefusal;
import io.lanceidx.core.lance.encode.RowEncoder;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.storage.GivenColumns;
import io.lanceidx.core.storage.RowValues;
import io.lanceidx.core.storage.RowWriter;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import java.util.function.Consumer;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Encodes rows into batches for a {@link FragmentWriter}. */
public final class BatchingWriter implements RowWriter {
  private static final long BATCH_BYTES = 8 << 20;

  private final WriteTarget target;
  private final Schema schema;
  private final RowEncoder encoder;
  private final FragmentWriter files;
  private final int mostRows;
  private final Consumer<VectorSchemaRoot> observer;
  private @Nullable VectorSchemaRoot batch;
  private int rows;
  private long bytes;

  /** The observer sees each batch before it is written. */
  public BatchingWriter(
      WriteTarget target,
      GivenColumns columns,
      int mostRowsPerFile,
      Consumer<VectorSchemaRoot> observer) {
    this.observer = observer;
    this.target = target;
    this.schema = StoredSchema.of(target);
    this.encoder = new RowEncoder(columns, schema, target.format());
    this.files = new FragmentWriter(target, mostRowsPerFile);
    this.mostRows = target.mostRowsPerBatch();
  }

  @Override
  public void write(RowValues row) {
    write(row, encoder);
  }

  /** The same with another encoder for the target. */
  public void write(RowValues row, RowEncoder by) {
    if (batch == null) {
      batch = VectorSchemaRoot.create(schema, LanceRuntime.allocator());
      batch.allocateNew();
    }
    try {
      bytes += by.write(row, batch, rows++);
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
        observer.accept(full);
        files.write(full);
      }
    }
    rows = 0;
    bytes = 0;
  }

  @Override
  public StagedFragments finish() {
    flush();
    return files.finish();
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
