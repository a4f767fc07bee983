package io.lanceidx.core.lance;

import io.lanceidx.core.LanceIdxException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.lance.Fragment;
import org.lance.WriteParams.WriteMode;

/**
 * Streams batches into data files, and commits nothing. It holds a few batches at a time, however
 * many pass through. Lance's call blocks until the stream ends, so it gets a thread of its own.
 */
public final class FragmentWriter implements AutoCloseable {
  private final WriteTarget target;
  private final BatchQueue queue;
  private final FutureTask<StagedFragments> written;

  public FragmentWriter(WriteTarget target, int mostRowsPerFile) {
    this.target = target;
    this.queue = new BatchQueue(target.schema());
    this.written = new FutureTask<>(() -> writeAll(target, queue, mostRowsPerFile));
    Thread thread = new Thread(written, "lance-idx-writer");
    thread.setDaemon(true);
    thread.start();
  }

  /** Waits for room. The caller may close the batch afterwards, but must not change it. */
  public void write(VectorSchemaRoot batch) {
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
  public StagedFragments finish() {
    queue.end();
    try {
      return written.get();
    } catch (InterruptedException interrupt) {
      throw cancelled();
    } catch (ExecutionException failure) {
      Exception error = failure.getCause() instanceof Exception cause ? cause : failure;
      throw Datasets.failure(failed(), target.location(), error);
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
      return new StagedFragments(
          Fragment.write()
              .datasetUri(target.location().uri())
              .storageOptions(target.location().storageOptions())
              .data(stream)
              // To append is to take the table's field ids.
              .mode(target.base() == null ? WriteMode.OVERWRITE : WriteMode.APPEND)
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
