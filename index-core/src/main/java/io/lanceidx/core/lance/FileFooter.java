package io.lanceidx.core.lance;

import static io.lanceidx.core.lance.DamagedFileException.check;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;

/**
 * Checks a local Lance file's footer against its size. Lance subtracts these offsets from the size
 * unchecked, and aborts the JVM on a file that has lost its start. Then checks its {@link
 * PageFraming}.
 */
final class FileFooter {
  private static final int BYTES = 40;
  private static final int MAGIC = 0x434e414c; // "LANC"
  private static final int TABLE_ENTRY_BYTES = 16;

  private FileFooter() {}

  static void verify(Path file) {
    try (RandomAccessFile input = new RandomAccessFile(file.toFile(), "r")) {
      long end = input.length() - BYTES;
      check(end >= 0, "it is truncated");
      ByteBuffer footer = read(input, end, BYTES);
      check(footer.getInt(36) == MAGIC, "it does not end as a Lance file does");
      boolean legacy = footer.getShort(32) == 0 && footer.getShort(34) < 3;
      check(!legacy, "it has the legacy file format");

      // Column metadata, a table of their positions, a table of the global buffers, the footer.
      long metadata = footer.getLong(0);
      long columnTable = footer.getLong(8);
      long bufferTable = footer.getLong(16);
      long buffers = Integer.toUnsignedLong(footer.getInt(24));
      long columns = Integer.toUnsignedLong(footer.getInt(28));
      check(
          0 <= metadata
              && metadata <= columnTable
              && columnTable + columns * TABLE_ENTRY_BYTES == bufferTable
              && bufferTable + buffers * TABLE_ENTRY_BYTES == end,
          "it is truncated");
      check(buffers > 0 && buffers + columns < 1 << 16, "its footer is damaged");
      ByteBuffer tables = read(input, columnTable, (int) (end - columnTable));
      for (long entry = 0; entry < columns + buffers; entry++) {
        long position = tables.getLong();
        long length = tables.getLong();
        check(
            position >= (entry < columns ? metadata : 0)
                && length >= 0
                && length <= columnTable - position,
            "its footer is damaged");
        if (entry < columns) {
          new PageFraming(input).verify(read(input, position, Math.toIntExact(length)));
        }
      }
    } catch (IOException error) {
      throw new DamagedFileException("it can't be read (" + error + ")");
    }
  }

  static ByteBuffer read(RandomAccessFile input, long position, int length) throws IOException {
    byte[] bytes = new byte[length];
    input.seek(position);
    input.readFully(bytes);
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
