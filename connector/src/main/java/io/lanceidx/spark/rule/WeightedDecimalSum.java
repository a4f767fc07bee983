package io.lanceidx.spark.rule;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/** The exact sum of wide decimals. Past 38 digits it fails under ANSI, and is NULL without. */
record WeightedDecimalSum(DecimalType valueType, boolean ansi)
    implements WeightedFunction<WeightedDecimalSum.Total, @Nullable Decimal> {
  record Total(BigDecimal sum, long rows) implements Serializable {}

  @Override
  public String name() {
    return "weighted_sum";
  }

  @Override
  public DecimalType resultType() {
    return DataTypes.createDecimalType(DecimalType.MAX_PRECISION(), valueType.scale());
  }

  @Override
  public Total newAggregationState() {
    return new Total(BigDecimal.ZERO, 0);
  }

  @Override
  public Total add(Total state, Object value, long weight) {
    BigDecimal product = ((Decimal) value).toJavaBigDecimal().multiply(BigDecimal.valueOf(weight));
    return merge(state, new Total(product, weight));
  }

  @Override
  public Total merge(Total left, Total right) {
    return new Total(left.sum.add(right.sum), left.rows + right.rows);
  }

  @Override
  public @Nullable Decimal produceResult(Total state) {
    int digits = resultType().precision();
    boolean overflows =
        state.sum.setScale(valueType.scale(), RoundingMode.UNNECESSARY).precision() > digits;
    // With too many digits, making the decimal throws Spark's own error.
    return state.rows == 0 || (overflows && !ansi)
        ? null
        : Decimal.apply(state.sum, digits, valueType.scale());
  }
}
