package io.lanceidx.core.format;

import static io.lanceidx.core.format.LittleEndian.i32;
import static io.lanceidx.core.format.LittleEndian.i64;
import static io.lanceidx.core.format.LittleEndian.u16;
import static io.lanceidx.core.io.DamagedFileException.check;

import java.util.Arrays;
import org.roaringbitmap.Util;

/**
 * A reusable cursor over the containers of a portable Roaring bitmap, in place. An index can have
 * tens of millions of them, so the cursor allocates nothing. A container holds the values that
 * share their high 16 bits, and shows as either a sparse list or {@link #WORDS} dense words.
 */
final class Containers {
  static final int WORDS = 1024;

  private static final int COOKIE = 12346;
  private static final int COOKIE_WITH_RUNS = 12347;
  private static final int MOST_SPARSE = 4096;
  private static final int FEWEST_WITH_OFFSETS = 4;
  private static final String DAMAGED = "a bitmap in it is damaged";

  private byte[] bytes = new byte[0];
  private int count;
  private int runFlagsAt;
  private int headersAt;
  private int index;
  private int key;
  private int cardinality;
  private boolean runs;
  private int payloadAt;
  private int end;

  private final long[] expandedRuns = new long[WORDS];

  /** Moves before the first container of a bitmap that {@link #validate} has passed. */
  void open(byte[] bytes, int at) {
    this.bytes = bytes;
    int cookie = i32(bytes, at);
    boolean withRuns = cookie != COOKIE;
    count = withRuns ? (cookie >>> 16) + 1 : i32(bytes, at + 4);
    runFlagsAt = withRuns ? at + 4 : 0;
    headersAt = withRuns ? at + 4 + (count + 7) / 8 : at + 8;
    end = headersAt + (hasOffsets() ? 8 : 4) * count;
    index = -1;
  }

  boolean next() {
    if (!nextHeader()) {
      return false;
    }
    end += payloadBytes();
    if (runs) {
      expandRuns();
    }
    return true;
  }

  /** The high 16 bits of this container's values. */
  int key() {
    return key;
  }

  boolean isSparse() {
    return !runs && cardinality <= MOST_SPARSE;
  }

  int cardinality() {
    return cardinality;
  }

  /** The low 16 bits of the {@code i}th value of a sparse container. */
  int low(int i) {
    return u16(bytes, payloadAt + 2 * i);
  }

  /** The {@code i}th word of a container that is not sparse. */
  long word(int i) {
    return runs ? expandedRuns[i] : i64(bytes, payloadAt + 8 * i);
  }

  /** Checks all of the bitmap that starts at {@code at}, and returns where it ends. */
  int validate(byte[] bytes, int at, int limit) {
    check(limit - at >= 8, DAMAGED);
    int cookie = i32(bytes, at);
    check(
        cookie == COOKIE ? i32(bytes, at + 4) >>> 17 == 0 : (char) cookie == COOKIE_WITH_RUNS,
        DAMAGED);
    open(bytes, at);
    check(end >= at && end <= limit, DAMAGED);
    for (int previous = -1; nextHeader(); previous = key) {
      check(key > previous && limit - end >= 2 && limit - end >= payloadBytes(), DAMAGED);
      check(!hasOffsets() || i32(bytes, headersAt + 4 * (count + index)) == end - at, DAMAGED);
      end += payloadBytes();
      check(countValues() == cardinality, DAMAGED);
    }
    return end;
  }

  private boolean nextHeader() {
    if (++index >= count) {
      return false;
    }
    int header = i32(bytes, headersAt + 4 * index);
    key = header & 0xffff;
    cardinality = (header >>> 16) + 1;
    runs = runFlagsAt != 0 && (bytes[runFlagsAt + index / 8] & (1 << (index % 8))) != 0;
    payloadAt = end;
    return true;
  }

  private boolean hasOffsets() {
    return runFlagsAt == 0 || count >= FEWEST_WITH_OFFSETS;
  }

  private int payloadBytes() {
    if (runs) {
      return 2 + 4 * u16(bytes, payloadAt);
    }
    return isSparse() ? 2 * cardinality : 8 * WORDS;
  }

  /** How many values the payload really holds, checking that they ascend. */
  private int countValues() {
    int values = 0;
    int previous = -1;
    if (runs) {
      for (int at = payloadAt + 2; at < end; at += 4) {
        check(u16(bytes, at) > previous, DAMAGED);
        previous = u16(bytes, at) + u16(bytes, at + 2);
        values += u16(bytes, at + 2) + 1;
      }
      check(previous <= Character.MAX_VALUE, DAMAGED);
    } else if (isSparse()) {
      for (; values < cardinality && low(values) > previous; values++) {
        previous = low(values);
      }
    } else {
      for (int i = 0; i < WORDS; i++) {
        values += Long.bitCount(word(i));
      }
    }
    return values;
  }

  private void expandRuns() {
    Arrays.fill(expandedRuns, 0);
    for (int at = payloadAt + 2; at < end; at += 4) {
      int start = u16(bytes, at);
      Util.setBitmapRange(expandedRuns, start, start + u16(bytes, at + 2) + 1);
    }
  }
}
