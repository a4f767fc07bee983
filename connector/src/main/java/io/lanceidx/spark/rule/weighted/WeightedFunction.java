package io.lanceidx.spark.rule.weighted;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.AggregateFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate of a value and its weight, for where Spark has none. It skips NULL values.
 *
 * @param <S> made of the JDK's and Spark's classes alone: Spark deserializes it with a class loader
 *     that does not see {@code --jars}
 */
interface WeightedFunction<S extends Serializable, R extends @Nullable Object>
    extends AggregateFunction<S, R> {
  DataType valueType();

  /** Takes a value, in Catalyst's form, that {@code weight} rows hold. */
  S add(S state, Object value, long weight);

  @Override
  default DataType[] inputTypes() {
    return new DataType[] {valueType(), DataTypes.LongType};
  }

  @Override
  default S update(S state, InternalRow input) {
    return input.isNullAt(0) ? state : add(state, input.get(0, valueType()), input.getLong(1));
  }

  @Override
  default String canonicalName() {
    return "lance-idx." + name() + "(" + valueType().simpleString() + ")";
  }
}
