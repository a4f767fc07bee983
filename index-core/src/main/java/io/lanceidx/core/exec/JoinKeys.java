package io.lanceidx.core.exec;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.column.ColumnSource;
import io.lanceidx.core.cost.JoinCosts;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.decoded.NumberBatches;
import io.lanceidx.core.decoded.NumberReader;
import io.lanceidx.core.decoded.OrdinalSource;
import io.lanceidx.core.group.ValueCountCursor;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.KeyBits;
import io.lanceidx.core.query.Literals;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import io.lanceidx.core.value.ValueIndex;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * The keys that one side of a join holds, without NULL. A few are listed, so that btrees and zone
 * maps can look them up. Many are a table of bits.
 *
 * @param listed null if they are many
 * @param bits null if they are listed
 * @param rows how many rows hold one
 */
public record JoinKeys(@Nullable Literals listed, @Nullable KeyBits bits, long rows) {
  private static final int MOST_DENSE_KEYS_LISTED = 4096;

  /** Of up to {@link KeyBits#MOST_KEYS} values of a type, none of them NULL. */
  public static JoinKeys of(ColumnType type, Stream<Value> values) {
    Builder keys = new Builder(type);
    values.forEach(key -> keys.add(key, 1));
    return keys.build();
  }

  /** The rows of the other side that may have a match. */
  public Filter testOf(Column column) {
    return bits == null
        ? new ValueTest.In(column, requireNonNull(listed))
        : new ValueTest.AmongKeys(column, bits);
  }

  /** Whether all rows that pass the test have a match. */
  public boolean areExact() {
    return bits == null || bits.isExact();
  }

  /** Whether those rows have just one match each. */
  public boolean areUnique() {
    return areExact() && size() == rows;
  }

  /** A bound, if they are not exact. */
  public int size() {
    return bits == null ? requireNonNull(listed).present().size() : bits.size();
  }

  /** Takes the keys of up to {@link KeyBits#MOST_KEYS} rows, from one table or several. */
  static final class Builder {
    private final ColumnType type;

    /** The keys, unless they are whole numbers, until they are too many or too long to list. */
    private @Nullable ValueIndex values = new ValueIndex();

    private long valueBytes;
    private long[] codes = new long[OrdinalSource.BATCH_ROWS];
    private int count;
    private long rows;

    Builder(ColumnType type) {
      this.type = type;
    }

    void add(ColumnSource column, FragmentMasks masks) {
      if (Numbers.areWhole(type)) {
        IntStream.range(0, masks.size()).forEach(slot -> addNumbers(column, slot, masks.get(slot)));
        return;
      }
      for (ValueCountCursor keys = column.values(masks, NeededDetail.COUNTS); keys.next(); ) {
        if (!keys.key(0).isNull()) {
          add(keys.key(0), keys.rows());
        }
      }
    }

    private void addNumbers(ColumnSource column, int slot, ImmutableRoaringBitmap mask) {
      for (ImmutableRoaringBitmap left = mask; !left.isEmpty(); ) {
        NumberReader numbers = column.numbersOf(slot, left);
        for (NumberBatches batch = new NumberBatches(numbers, left); batch.next(); ) {
          makeRoom(batch.count);
          for (int i = 0; i < batch.count; i++) {
            codes[count] = batch.bits[i];
            count += batch.nulls[i] ? 0 : 1;
          }
        }
        left = FragmentMasks.from(numbers.end(), left);
      }
      rows = count;
    }

    private void add(Value key, long holders) {
      makeRoom(1);
      codes[count++] = ValueIndex.codeOf(key);
      rows += holders;
      valueBytes += key.heapBytes();
      if (values != null
          && (values.add(key) > JoinCosts.MOST_RUNTIME_KEYS
              || valueBytes > MemoryBudget.CHUNK_BYTES)) {
        values = null;
      }
    }

    private void makeRoom(int more) {
      if (count + more > codes.length) {
        codes = Arrays.copyOf(codes, 2 * codes.length);
      }
    }

    JoinKeys build() {
      if (values != null && (count == 0 || !Numbers.areWhole(type))) {
        return new JoinKeys(Literals.of(values), null, rows);
      }
      KeyBits bits = new KeyBits(codes, count, type);
      if (values == null
          || bits.size()
              > (bits.isExact() ? MOST_DENSE_KEYS_LISTED : JoinCosts.MOST_RUNTIME_KEYS)) {
        return new JoinKeys(null, bits, rows);
      }
      (bits.isExact() ? bits.keys() : Arrays.stream(codes, 0, count))
          .mapToObj(Value::of)
          .forEach(values::add);
      return new JoinKeys(Literals.of(values), null, rows);
    }
  }
}
