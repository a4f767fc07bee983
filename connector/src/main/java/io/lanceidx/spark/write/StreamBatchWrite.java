package io.lanceidx.spark.write;

import io.lanceidx.core.change.WriterBatch;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.WriteOptions;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;

/**
 * A write that may be one batch of a stream. The stream's id, which its checkpoint keeps, and the
 * batch's number make it land once.
 *
 * @param afterFailure runs once a failed batch has removed its files
 */
public record StreamBatchWrite(FragmentsWrite rows, String stream, Runnable afterFailure)
    implements Write, StreamingWrite {
  private static final String IS_CONTINUOUS = "__is_continuous_processing";

  /** Throws for the options of a write that make no sense for each batch of a stream. */
  public static void requireFitting(Options options) {
    if (options.replacedPart().isPresent() || WriteOptions.of(options).batch().isPresent()) {
      throw new IllegalArgumentException(
          "A stream takes none of the options replaceWhere, txnAppId and txnVersion: each of its batches lands once by itself. Use them in foreachBatch.");
    }
  }

  @Override
  public BatchWrite toBatch() {
    return rows;
  }

  @Override
  public StreamingWrite toStreaming() {
    requireFitting(rows.options());
    return this;
  }

  @Override
  public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
    // A repeated epoch of such a stream has other rows than it had the first time.
    if (Boolean.parseBoolean(
        SparkSession.active().sparkContext().getLocalProperty(IS_CONTINUOUS))) {
      afterFailure.run();
      throw new UnsupportedOperationException(
          "A stream with a continuous trigger can't write each row once. Use another trigger.");
    }
    DataWriterFactory tasks = rows.createBatchWriterFactory(info);
    return (partition, task, batch) -> tasks.createWriter(partition, task);
  }

  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(long batch, WriterCommitMessage[] messages) {
    rows.commit(messages, Optional.of(new WriterBatch("stream " + stream, batch)));
  }

  @Override
  public void abort(long batch, WriterCommitMessage[] messages) {
    rows.abort(messages);
    afterFailure.run();
  }

  /** A stream's progress reports show it. */
  @Override
  public String toString() {
    return rows.toString();
  }
}
