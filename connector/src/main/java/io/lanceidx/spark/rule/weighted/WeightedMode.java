package io.lanceidx.spark.rule.weighted;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;

/** The most frequent value. Spark leaves a tie open; this takes the least of the tied. */
@SuppressWarnings("NonApiType") // The state must be Serializable, which Map is not.
record WeightedMode(DataType valueType)
    implements WeightedFunction<HashMap<Object, Long>, @Nullable Object> {
  private static final Set<DataType> OTHER_TYPES =
      Set.of(
          DataTypes.StringType,
          DataTypes.BooleanType,
          DataTypes.DateType,
          DataTypes.TimestampType,
          DataTypes.TimestampNTZType);

  /** Whether Java's equality of the type's Catalyst values is Spark's. */
  static boolean takes(DataType type) {
    boolean floating = type.equals(DataTypes.FloatType) || type.equals(DataTypes.DoubleType);
    return OTHER_TYPES.contains(type) || (type instanceof NumericType && !floating);
  }

  @Override
  public String name() {
    return "weighted_mode";
  }

  @Override
  public DataType resultType() {
    return valueType;
  }

  @Override
  public HashMap<Object, Long> newAggregationState() {
    return new HashMap<>();
  }

  @Override
  public HashMap<Object, Long> add(HashMap<Object, Long> counts, Object value, long weight) {
    counts.merge(InternalRow.copyValue(value), weight, Long::sum);
    return counts;
  }

  @Override
  public HashMap<Object, Long> merge(HashMap<Object, Long> left, HashMap<Object, Long> right) {
    right.forEach((value, rows) -> left.merge(value, rows, Long::sum));
    return left;
  }

  @Override
  public @Nullable Object produceResult(HashMap<Object, Long> counts) {
    Comparator<Object> order = TypeUtils.getInterpretedOrdering(valueType);
    return counts.entrySet().stream()
        .max(
            Map.Entry.<Object, Long>comparingByValue()
                .thenComparing(Map.Entry::getKey, order.reversed()))
        .map(Map.Entry::getKey)
        .orElse(null);
  }
}
