package io.lanceidx.core.storage;

import java.math.BigDecimal;

/**
 * The fields of a row or a struct, or the elements of a list, by position. Only those that are not
 * NULL are asked for.
 */
public interface RowValues {
  int size();

  boolean isNull(int position);

  boolean getBoolean(int position);

  byte getByte(int position);

  short getShort(int position);

  int getInt(int position);

  long getLong(int position);

  float getFloat(int position);

  double getDouble(int position);

  BigDecimal getDecimal(int position, int precision, int scale);

  /** A string's bytes, which may not be valid UTF-8. */
  byte[] getText(int position);

  byte[] getBinary(int position);

  RowValues getStruct(int position, int fields);

  RowValues getList(int position);

  RowValues getMapKeys(int position);

  RowValues getMapValues(int position);
}
