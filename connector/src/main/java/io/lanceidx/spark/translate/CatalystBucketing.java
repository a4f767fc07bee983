package io.lanceidx.spark.translate;

import io.lanceidx.core.query.Bounds;
import io.lanceidx.core.query.Bucketing;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Buckets that Catalyst expressions give.
 *
 * @param bucket it is monotonic between the clock changes of the time zone
 */
record CatalystBucketing(CatalystFunction bucket, CatalystFunction key, ZoneId zone, String sql)
    implements Bucketing {
  private static final long MICROS_PER_SECOND = 1_000_000;

  @Override
  public Value apply(Value value) {
    return bucket.apply(value);
  }

  @Override
  public Value keyOf(Value bucket) {
    return key.apply(bucket);
  }

  @Override
  public Bounds steadyAround(Value value) {
    ColumnType from = bucket.from();
    if (value instanceof Value.Float64 number) {
      double greatest = from == ColumnType.Scalar.FLOAT ? Float.MAX_VALUE : Double.MAX_VALUE;
      return Double.isFinite(number.value())
          ? new Bounds(Value.of(-greatest), Value.of(greatest))
          : new Bounds(value, value);
    }
    // The least long is left out, as dividing it by -1 wraps.
    long greatest = Numbers.greatestOf(from);
    long micros = ((Value.Int64) value).value();
    if (micros < -greatest || zone.getRules().isFixedOffset()) {
      return micros < -greatest
          ? new Bounds(value, value)
          : new Bounds(Value.of(-greatest), Value.of(greatest));
    }
    // A wall-clock time lies within a day of its instant.
    Instant time = Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    ZoneRules rules = zone.getRules();
    NavigableSet<Long> changes = new TreeSet<>();
    Stream.ofNullable(rules.previousTransition(time.minus(2, ChronoUnit.DAYS)))
        .forEach(last -> changes.addAll(microsOf(last)));
    for (ZoneOffsetTransition next = rules.nextTransition(time.minus(3, ChronoUnit.DAYS));
        next != null;
        next =
            next.getInstant().isAfter(time.plus(2, ChronoUnit.DAYS))
                ? null
                : rules.nextTransition(next.getInstant())) {
      changes.addAll(microsOf(next));
    }
    Long start = changes.floor(micros);
    Long end = changes.higher(micros);
    return new Bounds(
        Value.of(start == null ? -greatest : start), Value.of(end == null ? greatest : end - 1));
  }

  /**
   * Where a clock change lies among the column's values. It saturates at the ends of their range.
   */
  private List<Long> microsOf(ZoneOffsetTransition change) {
    long most = Long.MAX_VALUE / MICROS_PER_SECOND;
    Stream<ZoneOffset> clocks =
        bucket.from() == ColumnType.Scalar.TIMESTAMP_NTZ
            ? Stream.of(change.getOffsetBefore(), change.getOffsetAfter())
            : Stream.of(ZoneOffset.UTC);
    return clocks
        .map(
            clock ->
                Math.max(-most, Math.min(most, change.toEpochSecond() + clock.getTotalSeconds()))
                    * MICROS_PER_SECOND)
        .toList();
  }

  @Override
  public String toString() {
    return sql;
  }
}
