package io.lanceidx.spark.write;

import io.lanceidx.core.change.Change;
import io.lanceidx.core.change.WriterBatch;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.spark.options.WriteOptions;
import io.lanceidx.spark.task.Parcel;
import java.util.List;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/**
 * The write of a {@link RowChange}. Its tasks write files and commit nothing, and the driver makes
 * one change of their results.
 *
 * @param <T> a task's result
 */
abstract class StagingWrite<T> implements DeltaWrite, DeltaBatchWrite {
  final RowChange change;
  private final Class<T> resultType;
  private boolean isHandedOver;

  StagingWrite(RowChange change, Class<T> resultType) {
    this.change = change;
    this.resultType = resultType;
    WriteOptions.of(change.options()); // A bad value is reported before any task runs.
  }

  abstract Change changeOf(List<T> results);

  abstract StagedFragments filesOf(T result);

  @Override
  public final DeltaBatchWrite toBatch() {
    return this;
  }

  @Override
  public final boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public final void commit(WriterCommitMessage[] messages) {
    Change whole = changeOf(Parcel.openAll(messages, resultType));
    isHandedOver = true;
    WriterBatch.commit(change.read().engine(), whole, WriteOptions.of(change.options()).batch());
  }

  /** Spark calls this after a failed commit too. */
  @Override
  public final void abort(WriterCommitMessage[] messages) {
    if (!isHandedOver) {
      Parcel.openAll(messages, resultType)
          .forEach(result -> filesOf(result).discard(change.read().snapshot().table().location()));
    }
  }
}
