package io.lanceidx.spark.write;

import org.apache.arrow.vector.ValueVector;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/** Copies one value of a Spark row or array into an Arrow vector. Indexes only ever rise. */
interface Encoder {
  /**
   * Throws a {@link ColumnRefusal} for a value that the vector can't hold exactly.
   *
   * @return about how many bytes the value takes
   */
  long write(SpecializedGetters from, int ordinal, ValueVector to, int index);
}
