package io.lanceidx.core.format;

import static io.lanceidx.core.io.DamagedFileException.check;

import io.lanceidx.core.io.TableFiles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Small reads from one file, of which those that lie close together share one request. */
final class FileWindow {
  private final TableFiles files;
  private final String path;
  private final long size;
  private byte[] window = {};
  private long windowAt;
  private long loneReadCost;

  FileWindow(TableFiles files, String path, long size) {
    this.files = files;
    this.path = path;
    this.size = size;
  }

  long size() {
    return size;
  }

  /** Little-endian bytes. Near the file's end, the window reaches back as well. */
  ByteBuffer read(long position, int length) {
    requireWithin(position, length);
    if (!holds(position, length)) {
      int bytes = (int) Math.min(size, Math.max(length, files.cheapReadBytes()));
      windowAt = Math.min(position, size - bytes);
      window = files.read(path, windowAt, bytes);
    }
    return ByteBuffer.wrap(window)
        .slice((int) (position - windowAt), length)
        .order(ByteOrder.LITTLE_ENDIAN);
  }

  /** One byte, far from any other that will be read. It leaves the window where it is. */
  byte lone(long position) {
    requireWithin(position, 1);
    if (holds(position, 1)) {
      return window[(int) (position - windowAt)];
    }
    loneReadCost += files.cheapReadBytes();
    return files.read(path, position, 1)[0];
  }

  /** The cost of all {@link #lone} reads so far, as the bytes that could be read in that time. */
  long loneReadCost() {
    return loneReadCost;
  }

  private void requireWithin(long position, int length) {
    check(position >= 0 && length >= 0 && position <= size - length, "a page in it is damaged");
  }

  private boolean holds(long position, int length) {
    return position >= windowAt && position + length <= windowAt + window.length;
  }
}
