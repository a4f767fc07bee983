package io.lanceidx.spark.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.write.StagedFragments;
import io.lanceidx.core.lance.write.WriteTarget;
import io.lanceidx.spark.convert.Parcel;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.WriteOptions;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;

/**
 * A V2 write of rows. Its tasks write fragments, and the driver then hands all of them to one
 * commit.
 */
public final class FragmentsWrite implements Write, BatchWrite {
  private final PartitionWrite tasks;
  private final Consumer<StagedFragments> commit;
  private boolean mayHaveLanded;

  public FragmentsWrite(
      WriteTarget target, StructType given, Options options, Consumer<StagedFragments> commit) {
    this.tasks = PartitionWrite.of(SparkSession.active(), target, given, WriteOptions.of(options));
    this.commit = commit;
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
    StagedFragments staged = stagedBy(messages);
    if (!staged.spoiledColumns().isEmpty()) {
      throw new LanceIdxException(
          "Can't write to Lance table %s: Lance did not read the columns %s back as they were written. Nothing was committed. Write the rows with save(path), which tries other encodings, or use file_format_version 2.0."
              .formatted(tasks.target().location(), staged.spoiledColumns()));
    }
    mayHaveLanded = true;
    commit.accept(staged);
  }

  /** Spark calls this after a failed commit too. */
  @Override
  public void abort(WriterCommitMessage[] messages) {
    if (!mayHaveLanded) {
      stagedBy(messages).discard(tasks.target().location());
    }
  }

  static StagedFragments stagedBy(WriterCommitMessage[] messages) {
    return StagedFragments.concat(Parcel.openAll(messages, StagedFragments.class));
  }
}
