package io.lanceidx.core.decoded;

import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.util.AbstractList;
import java.util.Optional;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/**
 * The dictionary of every whole number in a range, and last of NULL. It takes no memory. The range
 * is aligned to a power of two, so fragments with similar values get equal dictionaries and can be
 * counted together.
 */
final class NumberRange extends AbstractList<Value> implements RandomAccess {
  private final long first;
  private final int numbers;
  private final ColumnType type;

  private NumberRange(long first, int numbers, ColumnType type) {
    this.first = first;
    this.numbers = numbers;
    this.type = type;
  }

  /** Empty if it would have more than {@code mostKeys} numbers. */
  static Optional<NumberRange> around(long least, long greatest, ColumnType type, int mostKeys) {
    long span = greatest - least; // Negative if it overflows.
    if (span < 0 || span >= mostKeys) {
      return Optional.empty();
    }
    long step = Math.max(1, Long.highestOneBit(span) / 8);
    long first = least & -step;
    return Optional.of(new NumberRange(first, (int) ((greatest | (step - 1)) - first + 1), type));
  }

  FragmentOrdinals ordinalsOf(NumberReader column) {
    long[] bits = new long[OrdinalSource.BATCH_ROWS];
    boolean[] nulls = new boolean[OrdinalSource.BATCH_ROWS];
    OrdinalReader ordinals =
        (offsets, count, into) -> {
          boolean anyNull = column.gather(offsets, count, bits, nulls);
          for (int i = 0; i < count; i++) {
            into[i] = (int) (bits[i] - first);
          }
          for (int i = 0; anyNull && i < count; i++) {
            into[i] = nulls[i] ? numbers : into[i];
            nulls[i] = false;
          }
        };
    return new FragmentOrdinals(this, ordinals, FragmentOrdinals.Scope.ONE_FRAGMENT, column.end());
  }

  @Override
  public Value get(int ordinal) {
    return ordinal == numbers ? Value.ofNull() : Numbers.fromBits(first + ordinal, type);
  }

  @Override
  public int size() {
    return numbers + 1;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NumberRange range
        ? first == range.first && numbers == range.numbers && type.equals(range.type)
        : super.equals(other);
  }

  @Override
  @SuppressWarnings("RedundantOverride") // It keeps the contract of a list, as equals does.
  public int hashCode() {
    return super.hashCode();
  }
}
