package io.lanceidx.core.testing;

import io.lanceidx.core.lance.runtime.LanceRuntime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/**
 * Reads an Arrow file for Lance, which aborts the JVM on a decimal that is not aligned to 16 bytes.
 */
final class AlignedReader extends ArrowFileReader {
  private static final int ALIGNMENT = 16;

  AlignedReader(Path file) throws IOException {
    super(Files.newByteChannel(file), LanceRuntime.allocator());
  }

  @Override
  protected void loadRecordBatch(ArrowRecordBatch batch) {
    List<ArrowBuf> copies = new ArrayList<>();
    try (batch) {
      for (ArrowBuf buffer : batch.getBuffers()) {
        ArrowBuf room = allocator.buffer(buffer.capacity() + ALIGNMENT);
        copies.add(room.slice(-room.memoryAddress() & (ALIGNMENT - 1), buffer.capacity()));
        copies.get(copies.size() - 1).setBytes(0, buffer, 0, buffer.capacity());
      }
      super.loadRecordBatch(new ArrowRecordBatch(batch.getLength(), batch.getNodes(), copies));
    } finally {
      copies.forEach(ArrowBuf::close);
    }
  }
}
