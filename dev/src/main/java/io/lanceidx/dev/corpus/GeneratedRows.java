package io.lanceidx.dev.corpus;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The rows of a range of ids, as Arrow batches. */
final class GeneratedRows extends ArrowReader {
  private static final int BATCH_ROWS = 50_000;

  private final List<Column> columns;
  private final long endId;
  private long nextId;

  GeneratedRows(BufferAllocator allocator, List<Column> columns, long firstId, long endId) {
    super(allocator);
    this.columns = columns;
    this.nextId = firstId;
    this.endId = endId;
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    int rows = (int) Math.min(BATCH_ROWS, endId - nextId);
    if (rows == 0) {
      return false;
    }
    VectorSchemaRoot batch = getVectorSchemaRoot();
    for (Column column : columns) {
      fill(batch.getVector(column.name()), column.values(), rows);
    }
    batch.setRowCount(rows);
    nextId += rows;
    return true;
  }

  private void fill(FieldVector vector, Values values, int rows) {
    // New buffers, all NULL: Lance may still hold those of the batch before.
    vector.setInitialCapacity(rows);
    vector.allocateNew();
    for (int row = 0; row < rows; row++) {
      Object value = values.at(nextId + row);
      if (value != null) {
        values.type().set(vector, row, value);
      }
    }
  }

  @Override
  protected Schema readSchema() {
    return new Schema(
        columns.stream()
            .map(column -> Field.nullable(column.name(), column.values().type().arrow()))
            .toList());
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected void closeReadSource() {}
}
