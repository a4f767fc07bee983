package io.lanceidx.core.decoded;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.value.Hashes;
import io.lanceidx.core.value.Value;
import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * A hash table from strings to ordinals. It is asked with a slice of an array, and keeps its
 * strings in one array, so a million different ones make no work for the garbage collector.
 */
final class BytesTable {
  private byte[] bytes = new byte[1024];

  /** The string of an ordinal lies between this entry and the next. */
  private int[] starts = new int[64];

  private long[] hashes = new long[64];

  /** An ordinal plus one, or 0 for a free place. */
  private int[] ordinals = new int[64];

  private int size;
  private int used;

  /** The string's ordinal. A new string gets {@code next}, which is greater than all before it. */
  int ordinalOf(byte[] data, int start, int end, int next) {
    long hash = Hashes.of(data, start, end);
    int mask = ordinals.length - 1;
    for (int at = (int) (hash >>> 33) & mask; ordinals[at] != 0; at = (at + 1) & mask) {
      int ordinal = ordinals[at] - 1;
      // The hash of a string of under eight bytes loses nothing of it.
      if (hashes[at] == hash
          && starts[ordinal + 1] - starts[ordinal] == end - start
          && (end - start < Long.BYTES
              || Arrays.equals(bytes, starts[ordinal], starts[ordinal + 1], data, start, end))) {
        return ordinal;
      }
    }
    append(data, start, end - start, next);
    put(hash, next + 1);
    if (2 * ++size > ordinals.length) {
      grow();
    }
    return next;
  }

  /** The strings by ordinal, without the table that finds them. */
  IntFunction<Value> strings() {
    // A copy frees the unused end of the array, but for a moment doubles the heap that it takes.
    byte[] all = used > MemoryBudget.CHUNK_BYTES ? bytes : Arrays.copyOf(bytes, used);
    int[] bounds = starts;
    return ordinal ->
        new Value.Bytes(Arrays.copyOfRange(all, bounds[ordinal], bounds[ordinal + 1]));
  }

  private void append(byte[] data, int start, int length, int ordinal) {
    if (length > bytes.length - used) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(used, length), used + used / 2));
    }
    if (ordinal + 1 >= starts.length) {
      starts = Arrays.copyOf(starts, 2 * ordinal);
    }
    System.arraycopy(data, start, bytes, used, length);
    starts[ordinal] = used;
    used += length;
    starts[ordinal + 1] = used;
  }

  private void put(long hash, int entry) {
    int mask = ordinals.length - 1;
    int at = (int) (hash >>> 33) & mask;
    while (ordinals[at] != 0) {
      at = (at + 1) & mask;
    }
    hashes[at] = hash;
    ordinals[at] = entry;
  }

  private void grow() {
    long[] oldHashes = hashes;
    int[] oldOrdinals = ordinals;
    hashes = new long[2 * oldHashes.length];
    ordinals = new int[hashes.length];
    for (int at = 0; at < oldOrdinals.length; at++) {
      if (oldOrdinals[at] != 0) {
        put(oldHashes[at], oldOrdinals[at]);
      }
    }
  }
}
