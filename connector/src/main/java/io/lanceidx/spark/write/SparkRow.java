package io.lanceidx.spark.write;

import io.lanceidx.core.storage.RowValues;
import java.math.BigDecimal;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** A row, a struct or an array of Spark's, as a writer reads it. */
record SparkRow(SpecializedGetters values, int size) implements RowValues {
  @Override
  public boolean isNull(int position) {
    return values.isNullAt(position);
  }

  @Override
  public boolean getBoolean(int position) {
    return values.getBoolean(position);
  }

  @Override
  public byte getByte(int position) {
    return values.getByte(position);
  }

  @Override
  public short getShort(int position) {
    return values.getShort(position);
  }

  @Override
  public int getInt(int position) {
    return values.getInt(position);
  }

  @Override
  public long getLong(int position) {
    return values.getLong(position);
  }

  @Override
  public float getFloat(int position) {
    return values.getFloat(position);
  }

  @Override
  public double getDouble(int position) {
    return values.getDouble(position);
  }

  @Override
  public BigDecimal getDecimal(int position, int precision, int scale) {
    return values.getDecimal(position, precision, scale).toJavaBigDecimal();
  }

  @Override
  public byte[] getText(int position) {
    return values.getUTF8String(position).getBytes();
  }

  @Override
  public byte[] getBinary(int position) {
    return values.getBinary(position);
  }

  @Override
  public RowValues getStruct(int position, int fields) {
    return new SparkRow(values.getStruct(position, fields), fields);
  }

  @Override
  public RowValues getList(int position) {
    return of(values.getArray(position));
  }

  @Override
  public RowValues getMapKeys(int position) {
    return of(values.getMap(position).keyArray());
  }

  @Override
  public RowValues getMapValues(int position) {
    return of(values.getMap(position).valueArray());
  }

  private static RowValues of(ArrayData array) {
    return new SparkRow(array, array.numElements());
  }
}
