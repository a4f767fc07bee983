package io.lanceidx.core.aggregate;

import io.lanceidx.core.group.Fold;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.math.BigDecimal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The sum of integers, or of decimals of up to 18 digits, as a decimal. No table has enough rows to
 * overflow it.
 */
record ExactSumEvaluator(Operand operand) implements IndexAggregateEvaluator {
  private static final int DIGITS = 38;

  @Override
  public Optional<GroupKey> input() {
    return Optional.of(new GroupKey.ByValue(((Operand.Stored) operand).column()));
  }

  @Override
  public NeededDetail detail() {
    return NeededDetail.COUNTS;
  }

  @Override
  public Optional<Fold.Kind> fold() {
    return Optional.of(Fold.Kind.SUM);
  }

  @Override
  public boolean supports(ColumnType type) {
    return type.isIntegral() || (type instanceof ColumnType.Decimal && Numbers.fitBits(type));
  }

  @Override
  public ColumnType resultType() {
    return new ColumnType.Decimal(
        DIGITS, operand.type() instanceof ColumnType.Decimal decimal ? decimal.scale() : 0);
  }

  @Override
  public PartialState newState() {
    return new PartialState() {
      private @Nullable BigDecimal sum;

      @Override
      public void add(Value value, long rows) {
        if (!value.isNull()) {
          BigDecimal each =
              value instanceof Value.Decimal decimal
                  ? decimal.value()
                  : BigDecimal.valueOf(((Value.Int64) value).value());
          BigDecimal all = each.multiply(BigDecimal.valueOf(rows));
          sum = sum == null ? all : sum.add(all);
        }
      }

      @Override
      public Value result() {
        return sum == null ? Value.ofNull() : new Value.Decimal(sum);
      }
    };
  }
}
