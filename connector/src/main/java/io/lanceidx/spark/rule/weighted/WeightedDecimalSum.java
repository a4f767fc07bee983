package io.lanceidx.spark.rule.weighted;

import java.math.BigDecimal;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.CheckOverflowInSum;
import org.apache.spark.sql.catalyst.expressions.Literal;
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
    if (state[ROWS].signum() == 0) {
      return null;
    }
    DecimalType type = resultType();
    Decimal total = Decimal.apply(state[SUM]);
    // Spark's sum ends in this check too. To it, NULL means an overflow.
    Literal fitted =
        new Literal(total.changePrecision(type.precision(), type.scale()) ? total : null, type);
    return (Decimal) new CheckOverflowInSum(fitted, type, !ansi, null).eval(InternalRow.empty());
  }
}
