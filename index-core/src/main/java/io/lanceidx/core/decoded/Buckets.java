package io.lanceidx.core.decoded;

import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.query.Bounds;
import io.lanceidx.core.query.Bucketing;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * The buckets of one column as ordinals. For each value that falls in no known bucket, it searches
 * outward for that bucket's ends. So the function runs a few hundred times a bucket, not once a
 * row.
 */
public final class Buckets implements OrdinalSource {
  private final NumberSource column;
  private final ColumnType type;
  private final boolean floating;
  private final Bucketing function;
  private final List<Value> keys = new ArrayList<>();
  private final Map<Value, Integer> ordinals = new HashMap<>();

  /** Disjoint stretches of {@link #rank}s in order, each with both its ends and its ordinal. */
  private long[] firsts = new long[16];

  private long[] lasts = new long[16];
  private int[] ordinalOfStretch = new int[16];
  private int stretches;
  private int latest;

  public Buckets(NumberSource column, ColumnType type, Bucketing function) {
    this.column = column;
    this.type = type;
    this.floating = type.isFloating();
    this.function = function;
  }

  @Override
  public FragmentOrdinals ordinalsOf(int slot, ImmutableRoaringBitmap rows) {
    if (!CostModel.isNarrow(Math.max(keys.size(), stretches))) {
      forget(); // Buckets that are this many must not pile up over all fragments.
    }
    NumberReader numbers = column.numbersOf(slot, rows);
    Ordinals found = new Ordinals(rows.last() + 1, keys.size());
    int ofNull = -1;
    int[] batchOrdinals = new int[BATCH_ROWS];
    for (NumberBatches batch = new NumberBatches(numbers, rows); batch.next(); ) {
      for (int i = 0; i < batch.count; i++) {
        if (batch.nulls[i] && ofNull < 0) {
          ofNull = ordinalOf(Value.ofNull());
        }
        batchOrdinals[i] = batch.nulls[i] ? ofNull : ordinalAt(rank(batch.bits[i]));
      }
      found.setAll(batch.offsets, batchOrdinals, batch.count, keys.size());
    }
    return new FragmentOrdinals(
        List.copyOf(keys), found, FragmentOrdinals.Scope.ONE_FRAGMENT, numbers.end());
  }

  private void forget() {
    keys.clear();
    ordinals.clear();
    stretches = 0;
    latest = 0;
  }

  /** A value's place in the order of its type, from its bits; and its bits, from its place. */
  private long rank(long bits) {
    return floating ? Numbers.sortable(bits) : bits;
  }

  private int ordinalAt(long rank) {
    if (latest >= stretches
        || Long.compareUnsigned(rank - firsts[latest], lasts[latest] - firsts[latest]) > 0) {
      int next = firstStretchEndingAtOrAfter(rank);
      if (next == stretches || rank < firsts[next]) {
        return learn(rank, next);
      }
      latest = next;
    }
    return ordinalOfStretch[latest];
  }

  private int firstStretchEndingAtOrAfter(long rank) {
    if (stretches == 0) {
      return 0;
    }
    // The number of steps is the same for every value, so the processor has nothing to guess.
    int low = 0;
    for (int left = stretches; left > 1; left -= left >>> 1) {
      long last = lasts[low + (left >>> 1) - 1];
      long difference = last - rank;
      low +=
          (left >>> 1)
              & (int)
                  ((difference ^ ((last ^ rank) & (difference ^ last))) >> 63); // If last < rank.
    }
    return lasts[low] < rank ? low + 1 : low;
  }

  /**
   * Evaluates a row's own value, which may throw, and notes its stretch before the one at {@code
   * next}.
   */
  private int learn(long rank, int next) {
    Value value = Numbers.fromBits(rank(rank), type);
    Value bucket = function.apply(value);
    if (!CostModel.isNarrow(stretches)) {
      return ordinalOf(bucket); // Searching no longer pays.
    }
    Bounds steady = function.steadyAround(value);
    long least =
        Math.max(
            rank(Numbers.toBits(steady.least())), next == 0 ? Long.MIN_VALUE : lasts[next - 1] + 1);
    long greatest =
        Math.min(
            rank(Numbers.toBits(steady.greatest())),
            next == stretches ? Long.MAX_VALUE : firsts[next] - 1);
    if (stretches == firsts.length) {
      firsts = Arrays.copyOf(firsts, 2 * stretches);
      lasts = Arrays.copyOf(lasts, 2 * stretches);
      ordinalOfStretch = Arrays.copyOf(ordinalOfStretch, 2 * stretches);
    }
    System.arraycopy(firsts, next, firsts, next + 1, stretches - next);
    System.arraycopy(lasts, next, lasts, next + 1, stretches - next);
    System.arraycopy(ordinalOfStretch, next, ordinalOfStretch, next + 1, stretches - next);
    firsts[next] = farthest(rank, Math.min(least, rank), bucket);
    lasts[next] = farthest(rank, Math.max(greatest, rank), bucket);
    ordinalOfStretch[next] = ordinalOf(bucket);
    stretches++;
    latest = next;
    return ordinalOfStretch[next];
  }

  /**
   * The last rank, on the way from {@code inside} to {@code limit}, that is still in the bucket.
   */
  private long farthest(long inside, long limit, Value bucket) {
    long direction = Long.compare(limit, inside);
    long reached = inside;
    long step = 1;
    // Steps double while they stay inside, and then halve. No probe lands far outside the bucket.
    for (boolean growing = true;
        step > 0;
        step = growing && step < 1L << 62 ? step << 1 : growing ? step : step >> 1) {
      boolean fits =
          direction != 0
              && Long.compareUnsigned(step, direction * (limit - reached)) <= 0
              && isIn(reached + direction * step, bucket);
      reached += fits ? direction * step : 0;
      growing &= fits;
    }
    return reached;
  }

  private boolean isIn(long rank, Value bucket) {
    try {
      return function.apply(Numbers.fromBits(rank(rank), type)).equals(bucket);
    } catch (Exception onAValueThatNoRowHolds) { // Scala throws checked ones undeclared.
      return false;
    }
  }

  private int ordinalOf(Value bucket) {
    Value key = function.keyOf(bucket);
    int ordinal = ordinals.computeIfAbsent(key, any -> keys.size());
    if (ordinal == keys.size()) {
      keys.add(key);
    }
    return ordinal;
  }
}
