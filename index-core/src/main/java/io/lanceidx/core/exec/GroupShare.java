package io.lanceidx.core.exec;

import io.lanceidx.core.value.Hashes;
import io.lanceidx.core.value.Value;
import java.util.List;
import java.util.stream.IntStream;

/** One of {@code of} equal shares of all groups, by a hash of their keys. */
record GroupShare(int number, int of) {
  static final GroupShare ALL = new GroupShare(0, 1);

  private static final int PARTS = 4;

  /** Groups whose hashes still agree after this many splits stay together. */
  private static final int MOST_SHARES = 1 << 16;

  boolean holds(List<Value> keys) {
    return of == 1 || ((keys.hashCode() * Hashes.MIX) >>> Integer.SIZE) % of == number;
  }

  boolean canSplit() {
    return of < MOST_SHARES;
  }

  List<GroupShare> split() {
    return IntStream.range(0, PARTS)
        .mapToObj(part -> new GroupShare(number + part * of, PARTS * of))
        .toList();
  }
}
