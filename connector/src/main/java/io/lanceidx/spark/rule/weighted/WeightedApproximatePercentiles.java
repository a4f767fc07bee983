package io.lanceidx.spark.rule.weighted;

import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.convert.SparkValues;
import io.lanceidx.spark.sketch.ApproximatePercentiles;
import java.util.TreeMap;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** {@code percentile_approx} of a few values with their counts. */
@SuppressWarnings("NonApiType") // The state must be Serializable, which Map is not.
record WeightedApproximatePercentiles(ApproximatePercentiles sketch)
    implements WeightedFunction<TreeMap<Double, Long>, @Nullable Object> {
  @Override
  public String name() {
    return "weighted_percentile_approx";
  }

  @Override
  public DataType valueType() {
    return SparkTypes.of(sketch.type());
  }

  @Override
  public DataType resultType() {
    return sketch.resultType();
  }

  @Override
  public TreeMap<Double, Long> newAggregationState() {
    return new TreeMap<>();
  }

  @Override
  public TreeMap<Double, Long> add(TreeMap<Double, Long> counts, Object value, long weight) {
    counts.merge(
        ApproximatePercentiles.doubleOf(SparkValues.fromCatalyst(value, sketch.type())),
        weight,
        Long::sum);
    return counts;
  }

  @Override
  public TreeMap<Double, Long> merge(TreeMap<Double, Long> left, TreeMap<Double, Long> right) {
    right.forEach((value, rows) -> left.merge(value, rows, Long::sum));
    return left;
  }

  @Override
  public @Nullable Object produceResult(TreeMap<Double, Long> counts) {
    return sketch.resultOf(counts);
  }
}
