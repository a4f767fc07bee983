package io.lanceidx.core.lance.encode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.core.lance.arrow.ArrowTypes;
import io.lanceidx.core.storage.RowValues;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.ColumnType.Scalar;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Encodes the values, other than NULL, of a column that is not nested. */
final class ScalarEncoders {
  private static final long MILLIS_PER_DAY = 86_400_000;

  /** Each can be widened to those after it. */
  private static final List<ColumnType> INTEGERS =
      List.of(Scalar.BYTE, Scalar.SHORT, Scalar.INT, Scalar.LONG);

  private interface LongGetter {
    long get(RowValues from, int ordinal);
  }

  private final ColumnType given;
  private final Field field;
  private final String path;

  private ScalarEncoders(ColumnType given, Field field, String path) {
    this.given = given;
    this.field = field;
    this.path = path;
  }

  /** Takes the type that a reader sees in the field, or a narrower integer or float. */
  static Encoder of(ColumnType given, Field field, String path) {
    ColumnType stored = ArrowTypes.ofColumn(field, id -> Optional.empty());
    ColumnType read =
        stored == Scalar.BLOB || stored instanceof ColumnType.Unreadable ? Scalar.BINARY : stored;
    boolean widens =
        (INTEGERS.contains(given) && INTEGERS.indexOf(given) < INTEGERS.indexOf(read))
            || (given.equals(Scalar.FLOAT) && read.equals(Scalar.DOUBLE));
    if (!given.equals(read) && !widens) {
      throw new ColumnRefusal(
          path,
          "is %s in the table, but %s in the DataFrame. Cast it."
              .formatted(read.sql(), given.sql()));
    }
    return new ScalarEncoders(given, field, path).encoder();
  }

  private Encoder encoder() {
    ArrowType type = field.getType();
    return switch (type.getTypeID()) {
      case Bool ->
          (from, ordinal, to, index) -> {
            ((BitVector) to).setSafe(index, from.getBoolean(ordinal) ? 1 : 0);
            return 1;
          };
      case Int -> integer((ArrowType.Int) type);
      case FloatingPoint -> floating((ArrowType.FloatingPoint) type);
      case Decimal -> decimal((ArrowType.Decimal) type);
      case Date ->
          ((ArrowType.Date) type).getUnit() == DateUnit.DAY
              ? whole(RowValues::getInt)
              : whole((from, ordinal) -> from.getInt(ordinal) * MILLIS_PER_DAY);
      case Timestamp -> time(((ArrowType.Timestamp) type).getUnit());
      case Duration -> time(((ArrowType.Duration) type).getUnit());
      case Utf8, LargeUtf8 ->
          (from, ordinal, to, index) -> setBytes(to, index, utf8(from.getText(ordinal)));
      case Binary, LargeBinary, FixedSizeBinary ->
          (from, ordinal, to, index) -> setBytes(to, index, from.getBinary(ordinal));
      default -> throw unwritten();
    };
  }

  private Encoder integer(ArrowType.Int type) {
    if (given instanceof ColumnType.Decimal decimal) {
      return whole(
          (from, ordinal) -> {
            BigInteger value = from.getDecimal(ordinal, decimal.precision(), 0).toBigInteger();
            if (value.signum() < 0 || value.bitLength() > Long.SIZE) {
              throw misfit(value);
            }
            return value.longValue();
          });
    }
    LongGetter getter =
        switch (INTEGERS.indexOf(given)) {
          case 0 -> RowValues::getByte;
          case 1 -> RowValues::getShort;
          case 2 -> RowValues::getInt;
          default -> RowValues::getLong;
        };
    if (type.getIsSigned()) {
      return whole(getter);
    }
    return whole(
        (from, ordinal) -> {
          long value = getter.get(from, ordinal);
          if (value >>> type.getBitWidth() != 0) {
            throw misfit(value);
          }
          return value;
        });
  }

  private Encoder floating(ArrowType.FloatingPoint type) {
    boolean single = given.equals(Scalar.FLOAT);
    return switch (type.getPrecision()) {
      case HALF -> throw unwritten();
      case SINGLE ->
          (from, ordinal, to, index) -> {
            ((Float4Vector) to).setSafe(index, from.getFloat(ordinal));
            return Float.BYTES;
          };
      case DOUBLE ->
          (from, ordinal, to, index) -> {
            ((Float8Vector) to)
                .setSafe(index, single ? from.getFloat(ordinal) : from.getDouble(ordinal));
            return Double.BYTES;
          };
    };
  }

  private Encoder decimal(ArrowType.Decimal type) {
    if (!(given instanceof ColumnType.Decimal)) {
      throw unwritten();
    }
    return (from, ordinal, to, index) -> {
      BigDecimal value =
          from.getDecimal(ordinal, type.getPrecision(), type.getScale()).setScale(type.getScale());

      if (to instanceof DecimalVector narrow) {
        narrow.setSafe(index, value);
      } else {
        ((Decimal256Vector) to).setSafe(index, value);
      }
      return type.getBitWidth() / Byte.SIZE;
    };
  }

  private Encoder time(TimeUnit unit) {
    LongUnaryOperator convert =
        switch (unit) {
          case SECOND -> micros -> divided(micros, 1_000_000);
          case MILLISECOND -> micros -> divided(micros, 1_000);
          case MICROSECOND -> micros -> micros;
          case NANOSECOND -> this::nanos;
        };
    return whole((from, ordinal) -> convert.applyAsLong(from.getLong(ordinal)));
  }

  private long divided(long micros, long perUnit) {
    if (micros % perUnit != 0) {
      throw misfit(micros + " microseconds");
    }
    return micros / perUnit;
  }

  private long nanos(long micros) {
    if (micros > Long.MAX_VALUE / 1_000 || micros < Long.MIN_VALUE / 1_000) {
      throw misfit(micros + " microseconds");
    }
    return micros * 1_000;
  }

  /** For every vector that holds whole numbers, whatever they stand for. */
  private static Encoder whole(LongGetter getter) {
    return (from, ordinal, to, index) -> {
      long value = getter.get(from, ordinal);
      BaseFixedWidthVector vector = (BaseFixedWidthVector) to;
      vector.setIndexDefined(index); // Also makes room.
      long width = vector.getTypeWidth();
      switch (vector.getTypeWidth()) {
        case 1 -> vector.getDataBuffer().setByte(index, (int) value);
        case 2 -> vector.getDataBuffer().setShort(index * width, (int) value);
        case 4 -> vector.getDataBuffer().setInt(index * width, (int) value);
        default -> vector.getDataBuffer().setLong(index * width, value);
      }
      return width;
    };
  }

  private long setBytes(ValueVector to, int index, byte[] bytes) {
    if (to instanceof BaseVariableWidthVector vector) {
      vector.setSafe(index, bytes);
    } else if (to instanceof BaseLargeVariableWidthVector vector) {
      vector.setSafe(index, bytes);
    } else if (to instanceof FixedSizeBinaryVector vector
        && vector.getByteWidth() == bytes.length) {
      vector.setSafe(index, bytes);
    } else {
      throw misfit(bytes.length + " bytes");
    }
    return (long) Integer.BYTES + bytes.length;
  }

  /** Spark lets a string hold any bytes. Lance would write them, and fail to read them back. */
  private byte[] utf8(byte[] bytes) {
    int highBits = 0;
    for (byte unit : bytes) {
      highBits |= unit;
    }
    if (highBits < 0 && !Arrays.equals(bytes, new String(bytes, UTF_8).getBytes(UTF_8))) {
      throw new ColumnRefusal(path, "holds a string that is not UTF-8. Cast it to binary.");
    }
    return bytes;
  }

  private ColumnRefusal misfit(Object value) {
    return new ColumnRefusal(
        path, "is stored as %s, which can't hold %s exactly.".formatted(field.getType(), value));
  }

  private ColumnRefusal unwritten() {
    return new ColumnRefusal(
        path,
        "is stored as %s, which is not written. Append with the tool that made the table."
            .formatted(field.getType()));
  }
}
