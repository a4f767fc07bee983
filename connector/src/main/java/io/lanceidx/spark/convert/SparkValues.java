package io.lanceidx.spark.convert;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Single values, to and from the form that they have inside Catalyst. */
public final class SparkValues {
  private SparkValues() {}

  /** A constant that is compared with a column, if the comparison is the engine's own. */
  public static Outcome<Value> literal(@Nullable Object value, DataType type, ColumnType column) {
    boolean decimals = type instanceof DecimalType && column instanceof ColumnType.Decimal;
    // A collation shows only here, in the literal's type.
    if (!column.isOrdered() || !(decimals || type.equals(SparkTypes.of(column)))) {
      return Outcome.declined("it compares as " + type.simpleString());
    }
    return Outcome.accepted(fromCatalyst(value, column));
  }

  /** The result of a Catalyst expression that has this ordered type. */
  public static Value fromCatalyst(@Nullable Object value, ColumnType type) {
    if (value == null) {
      return Value.ofNull();
    }
    if (value instanceof Boolean truth) {
      return Value.of(truth);
    }
    if (value instanceof Number number) {
      return type.isFloating() ? Value.of(number.doubleValue()) : Value.of(number.longValue());
    }
    if (value instanceof Decimal decimal) {
      return new Value.Decimal(decimal.toJavaBigDecimal());
    }
    return new Value.Bytes(value instanceof UTF8String text ? text.getBytes() : (byte[]) value);
  }

  /** A value of an ordered type. */
  public static @Nullable Object toCatalyst(Value value, ColumnType type) {
    if (value instanceof Value.Int64 integer) {
      long number = integer.value();
      return switch ((ColumnType.Scalar) type) {
        case BOOLEAN -> number != 0;
        case BYTE -> Byte.valueOf((byte) number);
        case SHORT -> Short.valueOf((short) number);
        case INT, DATE -> Integer.valueOf((int) number);
        default -> Long.valueOf(number);
      };
    }
    if (value instanceof Value.Bytes bytes) {
      return type == ColumnType.Scalar.STRING
          ? UTF8String.fromBytes(bytes.value())
          : bytes.value().clone();
    }
    if (value instanceof Value.Float64 number) {
      return type == ColumnType.Scalar.FLOAT
          ? (Object) (float) number.value()
          : (Object) number.value();
    }
    if (value instanceof Value.Decimal decimal && type instanceof ColumnType.Decimal shape) {
      return Decimal.apply(decimal.value(), shape.precision(), shape.scale());
    }
    if (!value.isNull()) {
      throw new IllegalArgumentException(value + " is no value of type " + type);
    }
    return null;
  }
}
