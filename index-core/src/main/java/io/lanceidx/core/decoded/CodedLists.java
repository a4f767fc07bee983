package io.lanceidx.core.decoded;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.mask.BitWords;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Value;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * A decoded column of lists of scalars: a dictionary of the elements, and each row's elements as
 * ordinals.
 */
public final class CodedLists implements DecodedColumn {
  /** NULL is always a key, and the first. */
  private final List<Value> keys;

  private final long keyBytes;
  private final Ordinals elements;

  /** By offset: where the row's elements start. They end where the next row's start. */
  private final int[] starts;

  private final BitSet nulls;
  private final int end;

  private CodedLists(
      ValueDictionary dictionary, Ordinals elements, int[] starts, BitSet nulls, int end) {
    this.keys = dictionary.finish(elements);
    this.keyBytes = dictionary.keyBytes();
    this.elements = elements;
    this.starts = starts;
    this.nulls = nulls;
    this.end = end;
  }

  /** Those of the rows below {@link #end} on which the test has the wanted result. */
  public void mark(
      ValueTest.HasLabel test, Truth wanted, ImmutableRoaringBitmap rows, long[] words) {
    // A row's elements give these bits together: 1 for a NULL, and 2 for one of the labels.
    byte[] finds = new byte[keys.size()];
    for (int key = 0; key < finds.length; key++) {
      finds[key] = (byte) (key == 0 ? 1 : test.labels().contains(keys.get(key)) ? 2 : 0);
    }
    for (IntIterator offsets = FragmentMasks.below(end, rows).getIntIterator();
        offsets.hasNext(); ) {
      int offset = offsets.next();
      int found = 0;
      for (int element = starts[offset]; element < starts[offset + 1]; element++) {
        found |= finds[elements.get(element)];
      }
      if (wanted == Truth.TRUE ? found >= 2 : found == 0 && !nulls.get(offset)) {
        BitWords.set(words, offset);
      }
    }
  }

  /** Those of the rows below {@link #end} whose list has an element. */
  public void markFilled(ImmutableRoaringBitmap rows, long[] words) {
    for (IntIterator offsets = FragmentMasks.below(end, rows).getIntIterator();
        offsets.hasNext(); ) {
      int offset = offsets.next();
      if (starts[offset] < starts[offset + 1]) {
        BitWords.set(words, offset);
      }
    }
  }

  /** A row with no elements is left out. */
  @Override
  public FragmentOrdinals ordinalsOf(ImmutableRoaringBitmap rows, MemoryBudget memory) {
    return elements(GroupKey.ByElement.EmptyList.DROPPED);
  }

  /** An ordinal for each element of each row. */
  public FragmentOrdinals elements(GroupKey.ByElement.EmptyList emptyList) {
    return new FragmentOrdinals(
        keys,
        new Elements(emptyList == GroupKey.ByElement.EmptyList.ONE_NULL),
        FragmentOrdinals.Scope.ONE_FRAGMENT,
        end);
  }

  @Override
  public int end() {
    return end;
  }

  @Override
  public long heapBytes() {
    return elements.heapBytes() + 4L * starts.length + nulls.size() / Byte.SIZE + keyBytes;
  }

  private final class Elements implements OrdinalReader.Repeating {
    private final boolean padsEmpty;
    private final int[] batch = new int[OrdinalSource.BATCH_ROWS];
    private int offset;

    /** The next element of the row at {@code offset}, and the end of its elements. */
    private int next;

    private int last;

    Elements(boolean padsEmpty) {
      this.padsEmpty = padsEmpty;
    }

    @Override
    public int nextBatch(IntIterator rows, int[] offsets) {
      int count = 0;
      while (count < offsets.length && (next < last || rows.hasNext())) {
        if (next == last) {
          offset = rows.next();
          next = starts[offset];
          last = starts[offset + 1];
          if (padsEmpty && next == last) {
            offsets[count] = offset;
            batch[count++] = 0;
          }
        }
        for (; next < last && count < offsets.length; count++) {
          offsets[count] = offset;
          batch[count] = elements.get(next++);
        }
      }
      return count;
    }

    @Override
    public void gather(int[] offsets, int count, int[] ordinals) {
      System.arraycopy(batch, 0, ordinals, 0, count);
    }
  }

  static final class Builder implements DecodedColumn.Builder {
    private final ValueDictionary dictionary = new ValueDictionary();
    private final int[] starts;
    private final BitSet nulls = new BitSet();
    private final long mostBytes;
    private int[] elements = new int[1024];
    private int size;
    private int rows;
    private int end = Integer.MAX_VALUE;

    Builder(Fragment fragment, MemoryBudget memory) {
      this.starts = new int[fragment.physicalRows() + 1];
      this.mostBytes = memory.mostScratchBytes();
      dictionary.ordinalOf(Value.ofNull());
    }

    @Override
    public boolean add(ColumnValues values, int first, int[] offsets, int count) {
      ColumnValues.Lists lists = (ColumnValues.Lists) values;
      for (int i = 0; i < count; i++) {
        int row = first + i;
        Arrays.fill(starts, rows, offsets[i] + 1, size);
        rows = offsets[i] + 1;
        if (lists.nulls().get(row)) {
          nulls.set(offsets[i]);
          continue;
        }
        for (int element = lists.starts()[row]; element < lists.ends()[row]; element++) {
          elements = size < elements.length ? elements : Arrays.copyOf(elements, 2 * size);
          elements[size++] = dictionary.ordinalOf(lists.elements(), element);
        }
        if (dictionary.heapBytes() + (long) Integer.BYTES * size > mostBytes) {
          end = rows;
          return false;
        }
      }
      return true;
    }

    @Override
    public DecodedColumn build() {
      Arrays.fill(starts, rows, starts.length, size);
      Ordinals packed = new Ordinals(size, 0);
      for (int element = 0; element < size; element++) {
        packed.set(element, elements[element]);
      }
      return new CodedLists(dictionary, packed, starts, nulls, end);
    }
  }
}
