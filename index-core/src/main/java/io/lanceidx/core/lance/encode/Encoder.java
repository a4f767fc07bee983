package io.lanceidx.core.lance.encode;

import io.lanceidx.core.storage.RowValues;
import org.apache.arrow.vector.ValueVector;

/** Copies one value of a row or a list into an Arrow vector. Indexes only ever rise. */
interface Encoder {
  /**
   * Throws a {@link ColumnRefusal} for a value that the vector can't hold exactly.
   *
   * @return about how many bytes the value takes
   */
  long write(RowValues from, int ordinal, ValueVector to, int index);
}
