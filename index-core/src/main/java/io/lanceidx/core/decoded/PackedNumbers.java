package io.lanceidx.core.decoded;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Numbers;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** A decoded column of numbers, dates or times. */
public final class PackedNumbers implements DecodedColumn.OfScalars, NumberReader {
  private final ColumnType type;
  private final @Nullable PackedBlock[] blocks;
  private final BitSet nulls;
  private final long least;
  private final long greatest;
  private final int size;
  private final int end;

  private PackedNumbers(Builder built) {
    this.type = built.type;
    this.blocks = built.blocks;
    this.nulls = built.nulls;
    this.least = Math.min(built.least, built.greatest);
    this.greatest = built.greatest;
    this.size = built.size;
    this.end = built.end;
  }

  @Override
  public boolean gather(int[] offsets, int count, long[] bits, boolean[] isNull) {
    for (int from = 0, to; from < count; from = to) {
      int block = offsets[from] >>> PackedBlock.ROW_BITS;
      to = count;
      if (offsets[count - 1] >>> PackedBlock.ROW_BITS != block) {
        to = from;
        while (offsets[to] >>> PackedBlock.ROW_BITS == block) {
          to++;
        }
      }
      requireNonNull(blocks[block]).gather(offsets, from, to, bits);
    }
    if (type == ColumnType.Scalar.FLOAT) {
      for (int i = 0; i < count; i++) {
        bits[i] = Double.doubleToLongBits(Float.intBitsToFloat((int) bits[i]));
      }
    }
    if (nulls.isEmpty()) {
      return false;
    }
    for (int i = 0; i < count; i++) {
      isNull[i] |= nulls.get(offsets[i]);
    }
    return true;
  }

  /**
   * Whole numbers that lie close together are their own ordinals. Others get a dictionary for these
   * rows.
   */
  @Override
  public FragmentOrdinals ordinalsOf(ImmutableRoaringBitmap rows, MemoryBudget memory) {
    Optional<NumberRange> range =
        type.isFloating()
            ? Optional.empty()
            : NumberRange.around(least, greatest, type, CostModel.mostRangeKeys(size));
    return range
        .map(keys -> keys.ordinalsOf(this))
        .orElseGet(() -> NumberDictionary.ordinalsOf(this, type, rows, memory));
  }

  @Override
  public ColumnValues valuesAt(int[] offsets, int count) {
    long[] bits = new long[count];
    boolean[] isNull = new boolean[count];
    BitSet nullRows = new BitSet();
    boolean anyNull = gather(offsets, count, bits, isNull);
    for (int i = 0; anyNull && i < count; i++) {
      if (isNull[i]) {
        nullRows.set(i);
      }
    }
    return Numbers.toColumn(bits, nullRows, type);
  }

  @Override
  public boolean isNeverNull() {
    return nulls.isEmpty() && end == Integer.MAX_VALUE;
  }

  @Override
  public int end() {
    return end;
  }

  @Override
  public long heapBytes() {
    return 128
        + nulls.size() / Byte.SIZE
        + Arrays.stream(blocks).filter(Objects::nonNull).mapToLong(PackedBlock::heapBytes).sum();
  }

  static final class Builder implements DecodedColumn.Builder {
    private final ColumnType type;
    private final int size;
    private final @Nullable PackedBlock[] blocks;
    private final BitSet nulls = new BitSet();
    private final long[] numbers;
    private long freeBytes;
    private int end = Integer.MAX_VALUE;
    private int block = -1;
    private long blockLeast = Long.MAX_VALUE;
    private long blockGreatest = Long.MIN_VALUE;
    private long least = Long.MAX_VALUE;
    private long greatest = Long.MIN_VALUE;

    Builder(Fragment fragment, ColumnType type, MemoryBudget memory) {
      this.type = type;
      this.size = fragment.physicalRows();
      this.blocks = new PackedBlock[(size >>> PackedBlock.ROW_BITS) + 1];
      this.numbers = new long[Math.min(size, PackedBlock.ROWS)];
      this.freeBytes = memory.mostScratchBytes();
    }

    @Override
    public boolean add(ColumnValues values, int first, int[] offsets, int count) {
      BitSet batchNulls = values.nulls();
      boolean anyNull = !batchNulls.isEmpty();
      for (int i = 0; i < count; i++) {
        int offset = offsets[i];
        if (offset >>> PackedBlock.ROW_BITS != block) {
          endBlock();
          if (freeBytes < 0) {
            end = offset;
            return false;
          }
          block = offset >>> PackedBlock.ROW_BITS;
        }
        if (anyNull && batchNulls.get(first + i)) {
          nulls.set(offset);
        } else {
          long number = numberAt(values, first + i);
          numbers[offset & (PackedBlock.ROWS - 1)] = number;
          blockLeast = Math.min(blockLeast, number);
          blockGreatest = Math.max(blockGreatest, number);
        }
      }
      return true;
    }

    /** A float is kept in its own 32 bits. */
    private static long numberAt(ColumnValues values, int row) {
      if (values instanceof ColumnValues.Longs longs) {
        return longs.values()[row];
      }
      if (values instanceof ColumnValues.Scaled decimals) {
        return decimals.unscaled().values()[row];
      }
      if (values instanceof ColumnValues.Floats floats) {
        return Float.floatToIntBits(floats.values()[row]);
      }
      return values instanceof ColumnValues.Doubles doubles
          ? Double.doubleToLongBits(doubles.values()[row])
          : Numbers.toBits(values.present(row));
    }

    private void endBlock() {
      if (block >= 0) {
        int rows = Math.min(PackedBlock.ROWS, size - (block << PackedBlock.ROW_BITS));
        PackedBlock packed =
            new PackedBlock(numbers, rows, Math.min(blockLeast, blockGreatest), blockGreatest);
        blocks[block] = packed;
        freeBytes -= packed.heapBytes();
        least = Math.min(least, blockLeast);
        greatest = Math.max(greatest, blockGreatest);
        blockLeast = Long.MAX_VALUE;
        blockGreatest = Long.MIN_VALUE;
        block = -1;
      }
    }

    @Override
    public DecodedColumn build() {
      endBlock();
      return new PackedNumbers(this);
    }
  }
}
