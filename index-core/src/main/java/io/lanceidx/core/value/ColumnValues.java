package io.lanceidx.core.value;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One column of a batch of rows, on the heap, so that it outlives the reader that made it. The
 * arrays are never changed; what they hold at a NULL is undefined.
 */
@SuppressWarnings("ArrayRecordComponent")
public sealed interface ColumnValues {
  /** The rows that are NULL. */
  BitSet nulls();

  /** The value of a row that is not NULL. */
  Value present(int row);

  /** The given rows, in that order; NULL wherever {@code nulls} says so. */
  ColumnValues select(int[] rows, BitSet nulls);

  default Value get(int row) {
    return nulls().get(row) ? Value.ofNull() : present(row);
  }

  /** The given rows, in that order. */
  default ColumnValues select(int[] rows) {
    return select(rows, nullsAt(rows));
  }

  /** Which of the given rows are NULL, by their position in {@code rows}. */
  default BitSet nullsAt(int[] rows) {
    BitSet nulls = nulls();
    BitSet selected = new BitSet();
    if (!nulls.isEmpty()) {
      for (int i = 0; i < rows.length; i++) {
        if (nulls.get(rows[i])) {
          selected.set(i);
        }
      }
    }
    return selected;
  }

  private static int[] gather(int[] values, int[] rows) {
    int[] selected = new int[rows.length];
    for (int i = 0; i < rows.length; i++) {
      selected[i] = values[rows[i]];
    }
    return selected;
  }

  record Longs(BitSet nulls, long[] values) implements ColumnValues {
    @Override
    public Value present(int row) {
      return Value.of(values[row]);
    }

    @Override
    public ColumnValues select(int[] rows, BitSet nulls) {
      long[] selected = new long[rows.length];
      for (int i = 0; i < rows.length; i++) {
        selected[i] = values[rows[i]];
      }
      return new Longs(nulls, selected);
    }
  }

  record Floats(BitSet nulls, float[] values) implements ColumnValues {
    @Override
    public Value present(int row) {
      return Value.of((double) values[row]);
    }

    @Override
    public ColumnValues select(int[] rows, BitSet nulls) {
      float[] selected = new float[rows.length];
      for (int i = 0; i < rows.length; i++) {
        selected[i] = values[rows[i]];
      }
      return new Floats(nulls, selected);
    }
  }

  record Doubles(BitSet nulls, double[] values) implements ColumnValues {
    @Override
    public Value present(int row) {
      return Value.of(values[row]);
    }

    @Override
    public ColumnValues select(int[] rows, BitSet nulls) {
      double[] selected = new double[rows.length];
      for (int i = 0; i < rows.length; i++) {
        selected[i] = values[rows[i]];
      }
      return new Doubles(nulls, selected);
    }
  }

  /** Decimals of up to 18 digits, each as its unscaled value. */
  record Scaled(Longs unscaled, int scale) implements ColumnValues {
    @Override
    public BitSet nulls() {
      return unscaled.nulls();
    }

    @Override
    public Value present(int row) {
      return new Value.Decimal(BigDecimal.valueOf(unscaled.values()[row], scale));
    }

    @Override
    public ColumnValues select(int[] rows, BitSet nulls) {
      return new Scaled((Longs) unscaled.select(rows, nulls), scale);
    }
  }

  /** Wider decimals, or the strings or binaries of a dictionary. */
  record Listed(BitSet nulls, Value[] values) implements ColumnValues {
    @Override
    public Value present(int row) {
      return values[row];
    }

    @Override
    public ColumnValues select(int[] rows, BitSet nulls) {
      Value[] selected = new Value[rows.length];
      Arrays.setAll(selected, i -> values[rows[i]]);
      return new Listed(nulls, selected);
    }
  }

  /** Strings or binaries, each a slice of {@code data}. */
  record Slices(BitSet nulls, byte[] data, int[] starts, int[] ends) implements ColumnValues {
    public byte[] copy(int row) {
      return Arrays.copyOfRange(data, starts[row], ends[row]);
    }

    @Override
    public Value present(int row) {
      return new Value.Bytes(copy(row));
    }

    @Override
    public ColumnValues select(int[] rows, BitSet nulls) {
      return new Slices(nulls, data, gather(starts, rows), gather(ends, rows));
    }
  }

  /** Lists, each a slice of {@code elements}; or maps, whose elements are key-value structs. */
  record Lists(BitSet nulls, ColumnValues elements, int[] starts, int[] ends)
      implements ColumnValues {
    @Override
    public Value present(int row) {
      List<Value> list = new ArrayList<>(ends[row] - starts[row]);
      for (int element = starts[row]; element < ends[row]; element++) {
        list.add(elements.get(element));
      }
      return new Value.Nested(list);
    }

    @Override
    public ColumnValues select(int[] rows, BitSet nulls) {
      return new Lists(nulls, elements, gather(starts, rows), gather(ends, rows));
    }
  }

  record Structs(BitSet nulls, List<ColumnValues> fields) implements ColumnValues {
    /** One field of the first {@code size} rows, NULL also where its struct is. */
    public ColumnValues field(int position, int size) {
      ColumnValues field = fields.get(position);
      if (nulls.isEmpty()) {
        return field;
      }
      BitSet either = (BitSet) nulls.clone();
      either.or(field.nulls());
      return field.select(IntStream.range(0, size).toArray(), either);
    }

    @Override
    public Value present(int row) {
      return new Value.Nested(fields.stream().map(field -> field.get(row)).toList());
    }

    @Override
    public ColumnValues select(int[] rows, BitSet nulls) {
      return new Structs(nulls, fields.stream().map(field -> field.select(rows)).toList());
    }
  }
}
