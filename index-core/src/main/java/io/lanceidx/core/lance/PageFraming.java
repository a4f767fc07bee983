package io.lanceidx.core.lance;

import static io.lanceidx.core.lance.DamagedFileException.check;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Looks for zeroed stretches in the pages of a local Lance file, whose decoder aborts the JVM on
 * them. The format has no checksum, but some of its bytes are never zero: the padding after a
 * buffer, the header of each chunk of small values, and the length of each large value. A stretch
 * that covers none of those goes unseen.
 */
final class PageFraming {
  private static final String DAMAGED = "a page in it is damaged";
  private static final int MINI_BLOCK = 1;
  private static final int FULL_ZIP = 3;
  private static final int BUFFER_ALIGNMENT = 64;
  private static final int CHUNK_ALIGNMENT = 8;
  private static final int MOST_VALUE_BUFFERS = 8;
  private static final int PEEK_BYTES = 40;
  private static final int WINDOW_BYTES = 4096;

  /** The pages of larger files are not walked: that would touch all of the file for a lookup. */
  private static final long MOST_WALKED_BYTES = 128 << 20;

  private final RandomAccessFile file;
  private final long fileBytes;
  private ByteBuffer window = ByteBuffer.allocate(0);
  private long windowAt;

  PageFraming(RandomAccessFile file) throws IOException {
    this.file = file;
    this.fileBytes = file.length();
  }

  /**
   * Checks the pages (2) of a column's metadata. A page has the positions (1) and sizes (2) of its
   * buffers, and an encoding (4) that holds (2, 1) a protobuf {@code Any}.
   */
  void verify(ByteBuffer columnMetadata) throws IOException {
    try {
      UnknownFieldSet column = UnknownFieldSet.parseFrom(ByteString.copyFrom(columnMetadata));
      check(column.hasField(1), DAMAGED);
      for (ByteString page : column.getField(2).getLengthDelimitedList()) {
        verify(UnknownFieldSet.parseFrom(page));
      }
    } catch (InvalidProtocolBufferException | IndexOutOfBoundsException malformed) {
      throw new DamagedFileException(DAMAGED);
    }
  }

  private void verify(UnknownFieldSet page) throws IOException {
    List<Long> positions = packed(page, 1);
    List<Long> sizes = packed(page, 2);
    for (int buffer = 0; buffer < positions.size(); buffer++) {
      long end = positions.get(buffer) + sizes.get(buffer);
      check(positions.get(buffer) >= 0 && sizes.get(buffer) >= 0 && end < fileBytes, DAMAGED);
      check(end % BUFFER_ALIGNMENT == 0 || peek(end).get() != 0, DAMAGED);
    }
    UnknownFieldSet encoding = child(child(child(page, 4), 2), 1);
    UnknownFieldSet layout = child(encoding, 2);
    if (fileBytes > MOST_WALKED_BYTES
        || !bytes(encoding, 1).toStringUtf8().endsWith("PageLayout")) {
      return;
    }
    if (layout.hasField(MINI_BLOCK)) {
      ByteBuffer table = FileFooter.read(file, positions.get(0), Math.toIntExact(sizes.get(0)));
      long end = verifyChunks(child(layout, MINI_BLOCK), table, positions.get(1));
      check(end == positions.get(1) + sizes.get(1), DAMAGED);
    } else if (layout.hasField(FULL_ZIP) && holdsPlainBinaries(child(layout, FULL_ZIP))) {
      long end = walkValues(child(layout, FULL_ZIP), positions.get(0));
      check(end == positions.get(0) + sizes.get(0), DAMAGED);
    }
  }

  /** Whether it has no levels (1, 2), and a length (4) before each value. Postings are so. */
  private static boolean holdsPlainBinaries(UnknownFieldSet layout) {
    return number(layout, 1) == 0 && number(layout, 2) == 0 && layout.hasField(4);
  }

  /** Returns where the values (5) end. */
  private long walkValues(UnknownFieldSet layout, long start) throws IOException {
    int width = number(layout, 4) == Long.SIZE ? Long.BYTES : Integer.BYTES;
    long at = start;
    for (long left = number(layout, 5); left > 0; left--) {
      at += width + unsigned(peek(at), Integer.BYTES);
    }
    return at;
  }

  /**
   * Returns where the chunks end. The table has a word for each, which gives its size. A chunk
   * starts with a u16 count; a u16 size for each kind of levels (1, 2) that the layout has; and the
   * size of each value buffer (7). Those sizes and the words are u16, or u32 for large chunks (10).
   */
  private long verifyChunks(UnknownFieldSet layout, ByteBuffer table, long start)
      throws IOException {
    int levelBuffers = (layout.hasField(1) ? 1 : 0) + (layout.hasField(2) ? 1 : 0);
    long valueBuffers = number(layout, 7);
    int width = number(layout, 10) == 0 ? Short.BYTES : Integer.BYTES;
    check(valueBuffers >= 0 && valueBuffers <= MOST_VALUE_BUFFERS, DAMAGED);
    int headerBytes = Short.BYTES * (1 + levelBuffers) + width * (int) valueBuffers;
    long at = start;
    while (table.remaining() >= width) {
      long declared = ((unsigned(table, width) >>> 4) + 1) * CHUNK_ALIGNMENT;
      ByteBuffer header = peek(at).limit(headerBytes).position(Short.BYTES);
      long size = aligned(headerBytes);
      for (int buffer = 0; header.hasRemaining(); buffer++) {
        size += aligned(unsigned(header, buffer < levelBuffers ? Short.BYTES : width));
      }
      check(size == declared, DAMAGED);
      at += size;
    }
    return at;
  }

  /** The few bytes at a position. Many small values share one read; the footer follows them all. */
  private ByteBuffer peek(long at) throws IOException {
    check(at >= 0 && at <= fileBytes - PEEK_BYTES, DAMAGED);
    if (at < windowAt || at + PEEK_BYTES > windowAt + window.limit()) {
      window = FileFooter.read(file, at, (int) Math.min(WINDOW_BYTES, fileBytes - at));
      windowAt = at;
    }
    return window.slice((int) (at - windowAt), PEEK_BYTES).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static long unsigned(ByteBuffer bytes, int width) {
    return width == Short.BYTES ? bytes.getChar() : Integer.toUnsignedLong(bytes.getInt());
  }

  private static long aligned(long size) {
    return (size + CHUNK_ALIGNMENT - 1) & -CHUNK_ALIGNMENT;
  }

  private static List<Long> packed(UnknownFieldSet message, int field) throws IOException {
    List<Long> numbers = new ArrayList<>(message.getField(field).getVarintList());
    for (ByteString run : message.getField(field).getLengthDelimitedList()) {
      for (CodedInputStream input = run.newCodedInput(); !input.isAtEnd(); ) {
        numbers.add(input.readUInt64());
      }
    }
    return numbers;
  }

  private static long number(UnknownFieldSet message, int field) {
    return message.getField(field).getVarintList().stream().findFirst().orElse(0L);
  }

  private static ByteString bytes(UnknownFieldSet message, int field) {
    return message.getField(field).getLengthDelimitedList().get(0);
  }

  private static UnknownFieldSet child(UnknownFieldSet message, int field) throws IOException {
    return UnknownFieldSet.parseFrom(bytes(message, field));
  }
}
