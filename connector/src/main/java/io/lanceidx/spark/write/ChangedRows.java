package io.lanceidx.spark.write;

import io.lanceidx.core.change.DeletedRows;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.Storage;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.task.Parcel;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** One task of a {@link ChangedRowsWrite}. */
final class ChangedRows implements DeltaWriter<InternalRow> {
  record Result(DeletedRows deleted, StagedFragments added, boolean hasInserted)
      implements Serializable {}

  private final Storage storage = Engine.ofJvm().storage();
  private final TableVersion table;
  private final DeletedRows deleted = new DeletedRows();
  private final LongStream.Builder updatedIds = LongStream.builder();

  /**
   * With stable row ids, updated rows keep theirs, and so get fragments apart from the inserted
   * ones. None for a DELETE.
   */
  private final List<PartitionWrite.Writer> writers;

  private boolean hasInserted;

  ChangedRows(TableVersion table, @Nullable PartitionWrite files) {
    this.table = table;
    this.writers =
        files == null
            ? List.of()
            : Stream.generate(() -> files.createWriter(0, 0))
                .limit(table.stableRowIds() ? 2 : 1)
                .toList();
  }

  @Override
  public void delete(InternalRow rowId, InternalRow address) {
    deleted.add(address.getLong(0));
  }

  @Override
  public void update(InternalRow rowId, InternalRow address, InternalRow row) {
    delete(rowId, address);
    updatedIds.add(rowId.getLong(0));
    writers.get(0).write(row);
  }

  @Override
  public void insert(InternalRow row) {
    hasInserted = true;
    writers.get(writers.size() - 1).write(row);
  }

  @Override
  public WriterCommitMessage commit() {
    long[] ids = updatedIds.build().toArray();
    List<StagedFragments> added = new ArrayList<>();
    if (ids.length > 0) {
      storage.rewrites().requireExactValues(table, ids);
    }
    writers.forEach(writer -> added.add(writer.files().finish()));
    if (added.size() > 1) {
      added.set(0, storage.writes().withRowIds(added.get(0), ids));
    }
    return new Parcel<>(new Result(deleted, StagedFragments.concat(added), hasInserted));
  }

  @Override
  public void abort() {
    writers.forEach(PartitionWrite.Writer::abort);
  }

  @Override
  public void close() {
    writers.forEach(PartitionWrite.Writer::close);
  }
}
