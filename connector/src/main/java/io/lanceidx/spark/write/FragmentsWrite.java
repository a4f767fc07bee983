package io.lanceidx.spark.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.change.Change;
import io.lanceidx.core.change.WriterBatch;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.WriteOptions;
import io.lanceidx.spark.task.Parcel;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * Every write but that of a {@link RowChange}. Its tasks write fragments, and the driver then hands
 * all of them to one commit.
 */
public final class FragmentsWrite implements Write, BatchWrite {
  /** Some columns did not read back as they were written. */
  static final class SpoiledColumns extends LanceIdxException {
    private static final long serialVersionUID = 1L;

    final Set<String> columns;

    SpoiledColumns(TableLocation table, Set<String> columns) {
      super(
          "Can't write to Lance table %s: Lance did not read the columns %s back as they were written. Nothing was committed. A save(path) of a whole table or of an append tries other encodings. For any other write, use a table of file_format_version 2.0."
              .formatted(table, columns));
      this.columns = columns;
    }
  }

  private final PartitionWrite tasks;
  private final Options options;
  private final BiConsumer<StagedFragments, Optional<WriterBatch>> commit;
  private boolean isHandedOver;

  /**
   * Refuses columns that don't fit the table, before any task runs. {@code commit} owns the files
   * that it is given.
   */
  public FragmentsWrite(
      WriteTarget target,
      StructType given,
      Options options,
      BiConsumer<StagedFragments, Optional<WriterBatch>> commit) {
    this.options = options;
    this.tasks =
        new PartitionWrite(
            target, NewTables.given(given), WriteOptions.of(options).mostRowsPerFile());
    this.commit = commit;
    tasks.createWriter(0, 0).close();
  }

  /** One that commits its rows by this change. */
  static FragmentsWrite landing(
      WriteTarget target,
      StructType given,
      Options options,
      Function<StagedFragments, Change> change) {
    return new FragmentsWrite(
        target,
        given,
        options,
        (rows, batch) -> {
          Change whole;
          try {
            whole = change.apply(rows);
          } catch (Exception failure) { // Scala throws checked ones undeclared.
            rows.discard(target.location());
            throw failure;
          }
          WriterBatch.commit(Engine.ofJvm(), whole, batch);
        });
  }

  Options options() {
    return options;
  }

  /** Does what Spark does with a V2 write, for a {@code save}. */
  void run(Dataset<Row> data) {
    // An Observation waits for the end of an execution that has a name.
    WriterCommitMessage[] messages =
        SQLExecution.withNewExecutionId(
            data.queryExecution(),
            Option.apply("save"),
            () ->
                data.queryExecution()
                    .toRdd()
                    .toJavaRDD()
                    .mapPartitions(tasks::writeAll)
                    .collect()
                    .toArray(WriterCommitMessage[]::new));
    try {
      commit(messages);
    } catch (RuntimeException failure) {
      abort(messages);
      throw failure;
    }
  }

  @Override
  public BatchWrite toBatch() {
    return this;
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return tasks;
  }

  /** A task commits nothing. */
  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    commit(messages, WriteOptions.of(options).batch());
  }

  void commit(WriterCommitMessage[] messages, Optional<WriterBatch> batch) {
    StagedFragments staged = stagedBy(messages);
    if (!staged.spoiledColumns().isEmpty()) {
      throw new SpoiledColumns(tasks.target().location(), staged.spoiledColumns());
    }
    isHandedOver = true;
    commit.accept(staged, batch);
  }

  /** Spark calls this after a failed commit too. */
  @Override
  public void abort(WriterCommitMessage[] messages) {
    if (!isHandedOver) {
      stagedBy(messages).discard(tasks.target().location());
    }
  }

  @Override
  public String toString() {
    return "Write to " + tasks.target().location();
  }

  private static StagedFragments stagedBy(WriterCommitMessage[] messages) {
    return StagedFragments.concat(Parcel.openAll(messages, StagedFragments.class));
  }
}
