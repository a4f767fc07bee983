package io.lanceidx.core.group;

import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The running results of one {@link Fold}, in arrays by group number. */
final class FoldTotals implements FoldState {
  private final Fold.Kind kind;
  private final ColumnType type;

  /** How many of a group's rows are NULL. It stays empty until one is. */
  private long[] nullRows = {};

  /**
   * A sum's low halves, a sum of doubles as its bits, or the rank of the best value with its sign
   * bit flipped.
   */
  private long[] totals = {};

  /** The high halves of a sum of integers. Neither half can overflow within 2^31 rows. */
  private long[] highs = {};

  /** By group: the sum of the decimals that fit no long. */
  private final Map<Integer, BigDecimal> wide = new HashMap<>();

  FoldTotals(Fold fold) {
    this.kind = fold.kind();
    this.type = fold.operand().type();
  }

  @Override
  public void add(OperandBatch values, int[] groups, int count, int capacity) {
    if (totals.length < capacity && kind != Fold.Kind.COUNT) {
      totals = Arrays.copyOf(totals, capacity);
      highs = Arrays.copyOf(highs, kind == Fold.Kind.SUM && !type.isFloating() ? capacity : 0);
    }
    if (values.anyNull) {
      nullRows = nullRows.length < capacity ? Arrays.copyOf(nullRows, capacity) : nullRows;
      for (int i = 0; i < count; i++) {
        nullRows[groups[i]] += values.nulls[i] ? 1 : 0;
      }
    }
    switch (kind) {
      case COUNT, VALUES -> {}
      case SUM -> sum(values, groups, count);
      case MIN, MAX -> keepBest(values, groups, count);
    }
  }

  private void sum(OperandBatch values, int[] groups, int count) {
    long[] bits = values.bits;
    boolean[] nulls = values.nulls;
    if (type.isFloating()) {
      for (int i = 0; i < count; i++) {
        double value = Double.longBitsToDouble(nulls[i] ? 0 : bits[i]);
        totals[groups[i]] =
            Double.doubleToRawLongBits(Double.longBitsToDouble(totals[groups[i]]) + value);
      }
      return;
    }
    for (int i = 0; i < count; i++) {
      long value = nulls[i] ? 0 : bits[i];
      totals[groups[i]] += value & 0xffff_ffffL;
      highs[groups[i]] += value >> Integer.SIZE;
    }
    values.wide.forEach((row, value) -> wide.merge(groups[row], value, BigDecimal::add));
  }

  /**
   * Keeps each group's least or greatest value. Values are encoded so that a better one is greater
   * as an unsigned number. So 0, which a new array holds, loses to every other value.
   */
  private void keepBest(OperandBatch values, int[] groups, int count) {
    boolean floating = type.isFloating();
    long flip = flip();
    for (int i = 0; i < count; i++) {
      long kept =
          values.nulls[i]
              ? 0
              : (floating ? Numbers.sortable(values.bits[i]) : values.bits[i]) ^ flip;
      if (Long.compareUnsigned(kept, totals[groups[i]]) > 0) {
        totals[groups[i]] = kept;
      }
    }
  }

  private long flip() {
    return kind == Fold.Kind.MAX ? Long.MIN_VALUE : Long.MAX_VALUE;
  }

  /**
   * The fold's result for a group of {@code rows} rows. If they are all NULL, a count is 0 and any
   * other fold is NULL. A sum that fits no long is a decimal.
   */
  @Override
  public Value of(int group, long rows) {
    long values = rows - (group < nullRows.length ? nullRows[group] : 0);
    if (kind == Fold.Kind.COUNT || values == 0) {
      return kind == Fold.Kind.COUNT ? Value.of(values) : Value.ofNull();
    }
    if (kind != Fold.Kind.SUM) {
      long rank = totals[group] ^ flip();
      return Numbers.fromBits(type.isFloating() ? Numbers.sortable(rank) : rank, type);
    }
    if (type.isFloating()) {
      return Numbers.fromBits(totals[group], type);
    }
    long high = highs[group] + (totals[group] >>> Integer.SIZE);
    long low = totals[group] & 0xffff_ffffL;
    if (high == (int) high && wide.isEmpty()) {
      return Numbers.fromBits(high << Integer.SIZE | low, type);
    }
    BigInteger unscaled =
        BigInteger.valueOf(high).shiftLeft(Integer.SIZE).add(BigInteger.valueOf(low));
    return new Value.Decimal(
        new BigDecimal(unscaled, type instanceof ColumnType.Decimal decimal ? decimal.scale() : 0)
            .add(wide.getOrDefault(group, BigDecimal.ZERO)));
  }
}
