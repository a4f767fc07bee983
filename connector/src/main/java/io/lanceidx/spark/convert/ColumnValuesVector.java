package io.lanceidx.spark.convert;

import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Value;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** One column of a batch, as Spark's generated code reads it. */
public final class ColumnValuesVector extends ColumnVector {
  private final ColumnValues values;
  private final BitSet nulls;
  private final ColumnVector[] children;

  public ColumnValuesVector(DataType type, ColumnValues values) {
    super(type);
    this.values = values;
    this.nulls = values.nulls();
    this.children = children(type, values);
  }

  private static ColumnVector[] children(DataType type, ColumnValues values) {
    if (type instanceof ArrayType array) {
      return new ColumnVector[] {
        new ColumnValuesVector(array.elementType(), ((ColumnValues.Lists) values).elements())
      };
    }
    if (type instanceof MapType map) {
      StructType entry = new StructType().add("key", map.keyType()).add("value", map.valueType());
      return children(entry, ((ColumnValues.Lists) values).elements());
    }
    if (!(type instanceof StructType struct)) {
      return new ColumnVector[0];
    }
    List<ColumnValues> fields = ((ColumnValues.Structs) values).fields();
    ColumnVector[] vectors = new ColumnVector[fields.size()];
    Arrays.setAll(
        vectors, i -> new ColumnValuesVector(struct.fields()[i].dataType(), fields.get(i)));
    return vectors;
  }

  @Override
  public boolean hasNull() {
    return !nulls.isEmpty();
  }

  @Override
  public int numNulls() {
    return nulls.cardinality();
  }

  @Override
  public boolean isNullAt(int row) {
    return nulls.get(row);
  }

  @Override
  public boolean getBoolean(int row) {
    return getLong(row) != 0;
  }

  @Override
  public byte getByte(int row) {
    return (byte) getLong(row);
  }

  @Override
  public short getShort(int row) {
    return (short) getLong(row);
  }

  @Override
  public int getInt(int row) {
    return (int) getLong(row);
  }

  @Override
  public long getLong(int row) {
    return ((ColumnValues.Longs) values).values()[row];
  }

  @Override
  public float getFloat(int row) {
    return ((ColumnValues.Floats) values).values()[row];
  }

  @Override
  public double getDouble(int row) {
    return ((ColumnValues.Doubles) values).values()[row];
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    return values instanceof ColumnValues.Scaled narrow && narrow.scale() == scale
        ? Decimal.createUnsafe(narrow.unscaled().values()[row], precision, scale)
        : Decimal.apply(((Value.Decimal) values.present(row)).value(), precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    if (isNullAt(row)) {
      return null;
    }
    if (values instanceof ColumnValues.Slices strings) {
      int start = strings.starts()[row];
      return UTF8String.fromBytes(strings.data(), start, strings.ends()[row] - start);
    }
    return UTF8String.fromBytes(((Value.Bytes) values.present(row)).value());
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    if (isNullAt(row)) {
      return null;
    }
    return values instanceof ColumnValues.Slices slices
        ? slices.copy(row)
        : ((Value.Bytes) values.present(row)).value().clone();
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return isNullAt(row) ? null : new ColumnarArray(children[0], start(row), length(row));
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarMap(children[0], children[1], start(row), length(row));
  }

  private int start(int row) {
    return ((ColumnValues.Lists) values).starts()[row];
  }

  private int length(int row) {
    return ((ColumnValues.Lists) values).ends()[row] - start(row);
  }

  @Override
  public ColumnVector getChild(int position) {
    return children[position];
  }

  @Override
  public void close() {}
}
