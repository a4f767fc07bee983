package io.lanceidx.spark.rule.weighted;

import java.math.BigDecimal;
import java.math.RoundingMode;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/** The exact sum of wide decimals. Past 38 digits it fails under ANSI, and is NULL without. */
record WeightedDecimalSum(DecimalType valueType, boolean ansi)
    implements WeightedFunction<BigDecimal[], @Nullable Decimal> {
  private static final int SUM = 0;
  private static final int ROWS = 1;

  @Override
  public String name() {
    return "weighted_sum";
  }

  @Override
  public DecimalType resultType() {
    return DataTypes.createDecimalType(DecimalType.MAX_PRECISION(), valueType.scale());
  }

  @Override
  public BigDecimal[] newAggregationState() {
    return new BigDecimal[] {BigDecimal.ZERO, BigDecimal.ZERO};
  }

  @Override
  public BigDecimal[] add(BigDecimal[] state, Object value, long weight) {
    BigDecimal rows = BigDecimal.valueOf(weight);
    return merge(
        state, new BigDecimal[] {((Decimal) value).toJavaBigDecimal().multiply(rows), rows});
  }

  @Override
  public BigDecimal[] merge(BigDecimal[] left, BigDecimal[] right) {
    return new BigDecimal[] {left[SUM].add(right[SUM]), left[ROWS].add(right[ROWS])};
  }

  @Override
  public @Nullable Decimal produceResult(BigDecimal[] state) {
    int digits = resultType().precision();
    boolean overflows =
        state[SUM].setScale(valueType.scale(), RoundingMode.UNNECESSARY).precision() > digits;
    // With too many digits, making the decimal throws Spark's own error.
    return state[ROWS].signum() == 0 || (overflows && !ansi)
        ? null
        : Decimal.apply(state[SUM], digits, valueType.scale());
  }
}
