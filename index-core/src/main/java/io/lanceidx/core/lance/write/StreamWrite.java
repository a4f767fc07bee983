package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.lance.runtime.ServedDatasets;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Fragment;
import org.lance.WriteParams.WriteMode;

/**
 * One call of Lance's fragment writer, which streams batches into data files and commits nothing.
 * It holds a few batches at a time, however many pass through. Lance's call blocks until the stream
 * ends, so it gets a thread of its own.
 */
final class StreamWrite implements AutoCloseable {
  private final WriteTarget target;
  private final BatchQueue queue;
  private final FutureTask<StagedFragments> written;

  /** {@code schema} is the target's, perhaps with hints for the encoder. */
  StreamWrite(
      WriteTarget target, Schema schema, DictionaryProvider dictionaries, int mostRowsPerFile) {
    this.target = target;
    this.queue = new BatchQueue(schema, dictionaries);
    this.written = new FutureTask<>(() -> writeAll(target, queue, mostRowsPerFile));
    Thread thread = new Thread(written, "lance-idx-writer");
    thread.setDaemon(true);
    thread.start();
  }

  /** Waits for room. The caller may close the batch afterwards, but must not change it. */
  void write(VectorSchemaRoot batch) {
    try {
      while (!queue.offer(batch)) {
        if (written.isDone()) {
          finish(); // Throws what stopped Lance.
          throw new LanceIdxException(failed() + ": Lance stopped taking rows.");
        }
      }
    } catch (InterruptedException interrupt) {
      throw cancelled();
    }
  }

  /** Waits until all files are complete. */
  StagedFragments finish() {
    queue.end();
    try {
      return written.get();
    } catch (InterruptedException interrupt) {
      throw cancelled();
    } catch (ExecutionException failure) {
      Exception error = failure.getCause() instanceof Exception cause ? cause : failure;
      throw Failures.failure(failed(), target.location(), error);
    }
  }

  /** Before {@link #finish}, this leaves files that no version refers to. */
  @Override
  public void close() {
    queue.abandon();
  }

  private static StagedFragments writeAll(WriteTarget target, BatchQueue queue, int mostRows) {
    BufferAllocator allocator = LanceRuntime.allocator();
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
      Data.exportArrayStream(allocator, queue, stream);
      return FragmentForms.of(
          ServedDatasets.renewing(target.location(), Fragment.write())
              .datasetUri(target.location().uri())
              .storageOptions(S3Settings.lanceOptions(target.location()))
              .data(stream)
              // APPEND would take the field ids of whichever schema is the latest just now.
              .mode(WriteMode.OVERWRITE)
              .dataStorageVersion(target.format().toString())
              .maxRowsPerFile(mostRows)
              .execute());
    }
  }

  private String failed() {
    return "Can't write to Lance table " + target.location();
  }

  private CancellationException cancelled() {
    Thread.currentThread().interrupt();
    return new CancellationException(failed() + ": the task was interrupted.");
  }
}
