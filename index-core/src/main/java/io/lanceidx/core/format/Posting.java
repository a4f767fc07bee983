package io.lanceidx.core.format;

import static io.lanceidx.core.format.LittleEndian.i32;
import static io.lanceidx.core.io.DamagedFileException.check;

import io.lanceidx.core.table.Fragment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * The rows that hold one key, deleted rows included, in the bytes that Lance wrote.
 *
 * <p>Little-endian: a u32 count of entries; then for each a u32 high half of the row id, a u32 byte
 * length, and a portable Roaring bitmap of the low halves. Length 0 means all rows.
 */
public final class Posting implements IndexPart {
  private static final String DAMAGED = "a posting in it is damaged";
  private static final int ENTRY_HEADER_BYTES = 8;

  private final byte[] bytes;
  private final int[] highs;
  private final int[] starts;

  private Posting(byte[] bytes, int[] highs, int[] starts) {
    this.bytes = bytes;
    this.highs = highs;
    this.starts = starts;
  }

  static Posting parse(byte[] bytes, Containers validator) {
    check(bytes.length >= 4, DAMAGED);
    int entries = i32(bytes, 0);
    check(entries >= 0 && entries <= bytes.length / ENTRY_HEADER_BYTES, DAMAGED);
    int[] highs = new int[entries];
    int[] starts = new int[entries];
    int at = 4;
    for (int entry = 0; entry < entries; entry++) {
      check(bytes.length - at >= ENTRY_HEADER_BYTES, DAMAGED);
      highs[entry] = i32(bytes, at);
      int length = i32(bytes, at + 4);
      at += ENTRY_HEADER_BYTES;
      starts[entry] = at;
      check(highs[entry] > (entry == 0 ? -1 : highs[entry - 1]), DAMAGED);
      check(length >= 0 && length <= bytes.length - at, DAMAGED);
      check(length == 0 || validator.validate(bytes, at, at + length) == at + length, DAMAGED);
      at += length;
    }
    check(at == bytes.length, DAMAGED);
    return new Posting(bytes, highs, starts);
  }

  /** The offsets in one fragment, mapped onto the posting's bytes. Only where ids are addresses. */
  public ImmutableRoaringBitmap offsetsIn(Fragment fragment) {
    int entry = Arrays.binarySearch(highs, fragment.id());
    if (entry < 0) {
      return new MutableRoaringBitmap();
    }
    return length(entry) == 0
        ? everyOffsetIn(fragment)
        : new ImmutableRoaringBitmap(ByteBuffer.wrap(bytes, starts[entry], length(entry)));
  }

  /** Deleted rows included. */
  public static ImmutableRoaringBitmap everyOffsetIn(Fragment fragment) {
    // Spark 3.5's RoaringBitmap, which the plain jar may meet, has no bitmapOfRange.
    MutableRoaringBitmap offsets = new MutableRoaringBitmap();
    offsets.add(0L, (long) fragment.physicalRows());
    return offsets;
  }

  /** The size of its part for one fragment. */
  public int bytesIn(Fragment fragment) {
    int entry = Arrays.binarySearch(highs, fragment.id());
    return entry < 0 ? 0 : length(entry);
  }

  public boolean touches(Fragment fragment) {
    return Arrays.binarySearch(highs, fragment.id()) >= 0;
  }

  /** Points the cursor at the fragment's offsets, if it has any. */
  boolean open(Fragment fragment, Containers cursor) {
    int entry = Arrays.binarySearch(highs, fragment.id());
    if (entry >= 0 && length(entry) == 0) {
      ImmutableRoaringBitmap all = offsetsIn(fragment);
      ByteBuffer serialized = ByteBuffer.allocate(all.serializedSizeInBytes());
      all.serialize(serialized);
      cursor.open(serialized.array(), 0);
    } else if (entry >= 0) {
      cursor.open(bytes, starts[entry]);
    }
    return entry >= 0;
  }

  int entries() {
    return highs.length;
  }

  /** Points the cursor at an entry's low halves, and returns their high half. */
  int openEntry(int entry, Containers cursor) {
    check(length(entry) > 0, "a posting in it does not list its rows");
    cursor.open(bytes, starts[entry]);
    return highs[entry];
  }

  private int length(int entry) {
    return i32(bytes, starts[entry] - 4);
  }

  @Override
  public long heapBytes() {
    return 72L + bytes.length + 8L * highs.length;
  }
}
