package io.lanceidx.spark.rule.translate;

import io.lanceidx.core.query.Bounds;
import io.lanceidx.core.query.Bucketing;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.convert.SparkValues;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;

/**
 * A Catalyst expression of one value that is monotonic between the clock changes of a time zone.
 *
 * @param function its only reference is bound to field 0
 */
record CatalystBucketing(
    Expression function, ColumnType from, ColumnType to, ZoneId zone, String sql)
    implements Bucketing {
  private static final long MICROS_PER_SECOND = 1_000_000;

  @Override
  public Value apply(Value value) {
    GenericInternalRow row = new GenericInternalRow(1);
    row.update(0, SparkValues.toCatalyst(value, from));
    return SparkValues.fromCatalyst(function.eval(row), to);
  }

  @Override
  public Bounds steadyAround(Value value) {
    if (value instanceof Value.Float64 number) {
      double greatest = from == ColumnType.Scalar.FLOAT ? Float.MAX_VALUE : Double.MAX_VALUE;
      return Double.isFinite(number.value())
          ? new Bounds(Value.of(-greatest), Value.of(greatest))
          : new Bounds(value, value);
    }
    // The least long is left out, as dividing it by -1 wraps.
    long greatest = Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * from.estimatedWidth());
    long micros = ((Value.Int64) value).value();
    if (micros < -greatest || zone.getRules().isFixedOffset()) {
      return micros < -greatest
          ? new Bounds(value, value)
          : new Bounds(Value.of(-greatest), Value.of(greatest));
    }
    Instant time = Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    ZoneOffsetTransition last = zone.getRules().previousTransition(time.plusNanos(1));
    ZoneOffsetTransition next = zone.getRules().nextTransition(time);
    return new Bounds(
        Value.of(last == null ? -greatest : microsOf(last)),
        Value.of(next == null ? greatest : microsOf(next) - 1));
  }

  /** Saturates at the ends of the range. */
  private static long microsOf(ZoneOffsetTransition change) {
    long most = Long.MAX_VALUE / MICROS_PER_SECOND;
    return Math.max(-most, Math.min(most, change.toEpochSecond())) * MICROS_PER_SECOND;
  }

  @Override
  public String toString() {
    return sql;
  }
}
