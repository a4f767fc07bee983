package io.lanceidx.spark.sketch;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.AggregateFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Spark's part of a sketch. Its state is made of the JDK's classes alone: Spark deserializes it
 * with a class loader that does not see {@code --jars}.
 */
@SuppressWarnings("NonApiType") // The state must be Serializable, which List is not.
record SketchMerge(MergingSketch sketch)
    implements AggregateFunction<ArrayList<byte[]>, @Nullable Object> {
  @Override
  public String name() {
    return "merged_" + sketch;
  }

  @Override
  public String canonicalName() {
    return "lance-idx." + name();
  }

  @Override
  public DataType[] inputTypes() {
    return new DataType[] {DataTypes.BinaryType};
  }

  @Override
  public DataType resultType() {
    return sketch.resultType();
  }

  @Override
  public ArrayList<byte[]> newAggregationState() {
    return new ArrayList<>();
  }

  @Override
  public ArrayList<byte[]> update(ArrayList<byte[]> state, InternalRow input) {
    return input.isNullAt(0) ? state : merge(state, new ArrayList<>(List.of(input.getBinary(0))));
  }

  @Override
  public ArrayList<byte[]> merge(ArrayList<byte[]> left, ArrayList<byte[]> right) {
    left.addAll(right);
    return left.size() < 2 ? left : new ArrayList<>(sketch.merged(left));
  }

  @Override
  public @Nullable Object produceResult(ArrayList<byte[]> state) {
    return sketch.resultOf(state);
  }
}
