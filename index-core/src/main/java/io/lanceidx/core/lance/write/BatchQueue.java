package io.lanceidx.core.lance.write;

import io.lanceidx.core.lance.runtime.LanceRuntime;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;

/** Hands batches from one thread to Lance, which pulls them on threads of its own. */
final class BatchQueue extends ArrowReader {
  /**
   * Arrow aligns buffers to only 8 bytes, and a decimal buffer that is not aligned to this many
   * aborts the JVM.
   */
  private static final int ALIGNMENT = 16;

  private static final int PATIENCE_MILLIS = 50;

  private final Schema schema;
  private final DictionaryProvider shared;
  private final Semaphore room = new Semaphore(1);

  /** An empty element ends the stream. */
  private final BlockingQueue<Optional<ArrowRecordBatch>> batches = new LinkedBlockingQueue<>();

  /** All batches share the dictionaries, which the caller keeps. */
  BatchQueue(Schema schema, DictionaryProvider shared) {
    super(LanceRuntime.allocator());
    this.shared = shared;
    this.schema = schema;
  }

  /** Queues the batch, sharing its buffers. False if the queue still has no room after a wait. */
  boolean offer(VectorSchemaRoot batch) throws InterruptedException {
    if (!room.tryAcquire(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
      return false;
    }
    List<ArrowBuf> buffers = new ArrayList<>();
    try (ArrowRecordBatch unloaded = new VectorUnloader(batch).getRecordBatch()) {
      unloaded.getBuffers().forEach(buffer -> buffers.add(aligned(buffer)));
      batches.add(
          Optional.of(new ArrowRecordBatch(unloaded.getLength(), unloaded.getNodes(), buffers)));
    } finally {
      buffers.forEach(ArrowBuf::close);
    }
    return true;
  }

  void end() {
    batches.add(Optional.empty());
  }

  /** Frees what Lance has not taken, and ends the stream. */
  void abandon() {
    List<Optional<ArrowRecordBatch>> left = new ArrayList<>();
    batches.drainTo(left);
    end();
    left.forEach(batch -> batch.ifPresent(ArrowRecordBatch::close));
  }

  /** A new reference to the same bytes, at an aligned address. */
  private ArrowBuf aligned(ArrowBuf buffer) {
    if (buffer.memoryAddress() % ALIGNMENT == 0) {
      buffer.getReferenceManager().retain();
      return buffer;
    }
    ArrowBuf padded = allocator.buffer(buffer.capacity() + ALIGNMENT);
    ArrowBuf copy =
        padded.slice(Math.floorMod(-padded.memoryAddress(), ALIGNMENT), buffer.capacity());
    copy.setBytes(0, buffer, 0, buffer.capacity());
    return copy.writerIndex(buffer.writerIndex());
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    Optional<ArrowRecordBatch> next;
    try {
      next = batches.take();
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for rows.");
    }
    if (next.isEmpty()) {
      end(); // For a reader that asks again.
      return false;
    }
    room.release();
    loadRecordBatch(next.get());
    return true;
  }

  @Override
  public Dictionary lookup(long id) {
    return shared.lookup(id);
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected void closeReadSource() {}

  @Override
  protected Schema readSchema() {
    return schema;
  }
}
