package io.lanceidx.spark.write;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.change.AppendRows;
import io.lanceidx.core.change.Change;
import io.lanceidx.core.change.CompactionGuard;
import io.lanceidx.core.change.ReplaceColumns;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.CheckedVersion;
import io.lanceidx.core.storage.ColumnWriter;
import io.lanceidx.core.storage.GivenColumns;
import io.lanceidx.core.storage.StagedColumns;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.task.Parcel;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Writes an {@code UPDATE} of every row as one new data file a fragment, with just the assigned
 * columns.
 */
final class BackfillWrite extends StagingWrite<BackfillWrite.Result> {
  record Result(List<StagedColumns> files) implements Serializable {}

  /** {@code values} finds the assigned columns in a row of the table. */
  private record Tasks(
      TableVersion table,
      Map<Integer, Fragment> fragments,
      WriteTarget target,
      GivenColumns columns,
      List<Expression> values)
      implements DeltaWriterFactory {
    @Override
    public DeltaWriter<InternalRow> createWriter(int partition, long task) {
      return new Task(this);
    }
  }

  private final Tasks tasks;

  BackfillWrite(RowChange change, StructType given) {
    super(change, Result.class);
    Snapshot base = change.read().snapshot();
    ReplaceColumns.whyNot(base, change.backfilled())
        .ifPresent(
            reason -> {
              throw new RefusedChangeException(base.table().location(), reason);
            });
    List<StructField> assigned = change.backfilled().stream().map(given::apply).toList();
    this.tasks =
        new Tasks(
            base.table(),
            base.fragments().stream().collect(Collectors.toMap(Fragment::id, fragment -> fragment)),
            AppendRows.targetIn(change.read().engine(), base.table(), change.backfilled()),
            NewTables.given(DataTypes.createStructType(assigned)),
            assigned.stream()
                .<Expression>map(
                    column ->
                        new BoundReference(
                            given.fieldIndex(column.name()), column.dataType(), true))
                .toList());
    change
        .read()
        .engine()
        .storage()
        .writes()
        .open(tasks.target, tasks.columns, 1)
        .close(); // It refuses a type that is not written.
  }

  @Override
  public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return tasks;
  }

  @Override
  Change changeOf(List<Result> results) {
    return new ReplaceColumns(
        tasks.table,
        change.backfilled(),
        results.stream().flatMap(result -> result.files().stream()).toList());
  }

  @Override
  StagedFragments filesOf(Result result) {
    return StagedFragments.concat(result.files().stream().map(StagedColumns::file).toList());
  }

  @Override
  public String description() {
    return change.description() + ", which writes only the columns " + change.backfilled();
  }

  private static final class Task implements DeltaWriter<InternalRow> {
    private final Engine engine = Engine.ofJvm();
    private final TaskContext context = TaskContext.get();
    private final Tasks work;
    private final UnsafeProjection assigned;
    private final List<StagedColumns> finished = new ArrayList<>();
    private @Nullable CheckedVersion version;
    private @Nullable ColumnWriter open;
    private int fragment = -1;

    Task(Tasks work) {
      this.work = work;
      this.assigned = UnsafeProjection.create(Catalyst.seq(work.values));
    }

    @Override
    public void update(InternalRow rowId, InternalRow address, InternalRow row) {
      context.killTaskIfInterrupted();
      long place = address.getLong(0);
      if (open == null || place >>> Integer.SIZE != fragment) {
        endFragment();
        fragment = (int) (place >>> Integer.SIZE);
        version = version == null ? CompactionGuard.checked(engine, work.table) : version;
        open =
            engine
                .storage()
                .rewrites()
                .openColumns(
                    version,
                    requireNonNull(work.fragments.get(fragment)),
                    work.target,
                    work.columns);
      }
      open.write((int) place, new SparkRow(assigned.apply(row), work.values.size()));
    }

    private void endFragment() {
      try (ColumnWriter ending = open) {
        open = null;
        if (ending != null) {
          finished.add(ending.finish());
        }
      }
    }

    @Override
    public void delete(InternalRow rowId, InternalRow address) {
      throw new IllegalStateException("An UPDATE deletes no row.");
    }

    @Override
    public void insert(InternalRow row) {
      throw new IllegalStateException("An UPDATE inserts no row.");
    }

    @Override
    public WriterCommitMessage commit() {
      endFragment();
      return new Parcel<>(new Result(finished));
    }

    @Override
    public void abort() {
      finished.forEach(columns -> columns.file().discard(work.table.location()));
      if (open != null) {
        open.abort();
      }
    }

    @Override
    public void close() {
      if (open != null) {
        open.close();
      }
    }
  }
}
