package io.lanceidx.core.column;

import io.lanceidx.core.decoded.NumberBatches;
import io.lanceidx.core.decoded.NumberSource;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Answers a probe that compares a column of numbers, dates or times with constants. Its result can
 * change only at those constants, so it is worked out once for each of them and once for each gap
 * between two.
 */
final class RangeSelection extends NumberSelection {
  private final boolean floating;
  private final boolean acceptsNull;

  /**
   * The values, as order-preserving longs (ranks), at which the probe's result flips, ascending.
   * The probe rejects everything below the first.
   */
  private final long[] changes;

  RangeSelection(Probe probe, NumberSource column) {
    super(column);
    ColumnType type = probe.column().type();
    this.floating = type.isFloating();
    this.acceptsNull = probe.accepts(Value.ofNull());
    long least =
        floating ? rank(Numbers.toBits(Value.of(Double.NEGATIVE_INFINITY))) : Long.MIN_VALUE;
    LongStream constants =
        probe
            .filter()
            .tests()
            .flatMap(RangeSelection::constantsOf)
            .filter(value -> !value.isNull())
            .mapToLong(value -> rank(bitsAtOrBelow(value, type)));
    LongStream.Builder changes = LongStream.builder();
    boolean accepts = false;
    for (long start :
        LongStream.concat(LongStream.of(least), constants.flatMap(at -> LongStream.of(at, at + 1)))
            .filter(at -> at >= least)
            .sorted()
            .distinct()
            .toArray()) {
      if (probe.accepts(Numbers.fromBits(floating ? Numbers.sortable(start) : start, type))
          != accepts) {
        changes.add(start);
        accepts = !accepts;
      }
    }
    this.changes = changes.build().toArray();
  }

  private static Stream<Value> constantsOf(ValueTest test) {
    if (test instanceof ValueTest.Compare compare) {
      return Stream.of(compare.literal());
    }
    return test instanceof ValueTest.In in ? in.literals().sorted().stream() : Stream.empty();
  }

  /** A decimal constant may have more digits than the column. */
  private static long bitsAtOrBelow(Value constant, ColumnType type) {
    if (constant instanceof Value.Decimal decimal && type instanceof ColumnType.Decimal column) {
      BigInteger unscaled =
          decimal.value().setScale(column.scale(), RoundingMode.FLOOR).unscaledValue();
      return unscaled
          .max(BigInteger.valueOf(Long.MIN_VALUE))
          .min(BigInteger.valueOf(Long.MAX_VALUE))
          .longValue();
    }
    return Numbers.toBits(constant);
  }

  /** Spark holds -0.0 equal to 0.0. */
  private long rank(long bits) {
    return floating ? Numbers.rank(bits) : bits;
  }

  @Override
  int keep(NumberBatches batch) {
    int kept = 0;
    boolean oneRange = changes.length == 1 || changes.length == 2;
    long first = oneRange ? changes[0] : 0;
    long span = (changes.length == 2 ? changes[1] - 1 : Long.MAX_VALUE) - first + Long.MIN_VALUE;
    for (int i = 0; i < batch.count; i++) {
      long rank = rank(batch.bits[i]);
      // For one range, a single unsigned comparison, which needs no branch.
      boolean accepted = oneRange ? rank - first + Long.MIN_VALUE <= span : isAccepted(rank);
      batch.offsets[kept] = batch.offsets[i];
      kept += batch.nulls[i] ? (acceptsNull ? 1 : 0) : (accepted ? 1 : 0);
    }
    return kept;
  }

  @Override
  boolean keepsAllNumbers() {
    return changes.length == 1 && changes[0] == Long.MIN_VALUE;
  }

  private boolean isAccepted(long rank) {
    int found = Arrays.binarySearch(changes, rank);
    return ((found >= 0 ? found + 1 : -found - 1) & 1) == 1;
  }
}
