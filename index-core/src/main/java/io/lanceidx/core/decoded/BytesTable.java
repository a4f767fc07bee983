package io.lanceidx.core.decoded;

import io.lanceidx.core.value.Hashes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A hash table from strings to ordinals that is asked with a slice of an array, and so makes no
 * object a row.
 */
final class BytesTable {

  private byte[] @Nullable [] keys = new byte[64][];
  private long[] hashes = new long[64];
  private int[] ordinals = new int[64];
  private byte[] newest = {};
  private int size;

  /** The string's ordinal. A new string gets {@code next}. */
  int ordinalOf(byte[] data, int start, int end, int next) {
    long hash = Hashes.of(data, start, end);
    int mask = keys.length - 1;
    int at = (int) (hash >>> 33) & mask;
    for (byte[] key = keys[at]; key != null; key = keys[at]) {
      // The hash of a string of under eight bytes loses nothing of it.
      if (hashes[at] == hash
          && key.length == end - start
          && (key.length < Long.BYTES || Arrays.equals(key, 0, key.length, data, start, end))) {
        return ordinals[at];
      }
      at = (at + 1) & mask;
    }
    newest = Arrays.copyOfRange(data, start, end);
    put(newest, hash, next);
    if (2 * ++size > keys.length) {
      grow();
    }
    return next;
  }

  /** The string that was added last. */
  byte[] newest() {
    return newest;
  }

  private void put(byte[] key, long hash, int ordinal) {
    int mask = keys.length - 1;
    int at = (int) (hash >>> 33) & mask;
    while (keys[at] != null) {
      at = (at + 1) & mask;
    }
    keys[at] = key;
    hashes[at] = hash;
    ordinals[at] = ordinal;
  }

  private void grow() {
    byte[] @Nullable [] oldKeys = keys;
    long[] oldHashes = hashes;
    int[] oldOrdinals = ordinals;
    keys = new byte[2 * oldKeys.length][];
    hashes = new long[keys.length];
    ordinals = new int[keys.length];
    for (int at = 0; at < oldKeys.length; at++) {
      byte[] key = oldKeys[at];
      if (key != null) {
        put(key, oldHashes[at], oldOrdinals[at]);
      }
    }
  }
}
