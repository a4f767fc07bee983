package io.lanceidx.core.decoded;

import io.lanceidx.core.query.Dimension;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.util.List;
import java.util.stream.LongStream;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** The class in a {@link Dimension} of each row's join key, as its ordinal. */
public final class DimensionClasses implements OrdinalSource {
  private final Dimension dimension;
  private final OrdinalSource ordinals;
  private final NumberSource numbers;
  private final List<Value> classes;
  private final long[] bits = new long[BATCH_ROWS];
  private final boolean[] nulls = new boolean[BATCH_ROWS];

  /**
   * The column's dictionary, and the class plus one of each of its keys that has been looked up.
   */
  private List<Value> keys = List.of();

  private int[] known = {};

  /** Both sources are the join column. */
  public DimensionClasses(Dimension dimension, OrdinalSource ordinals, NumberSource numbers) {
    this.dimension = dimension;
    this.ordinals = ordinals;
    this.numbers = numbers;
    this.classes = LongStream.range(0, dimension.classes().size()).mapToObj(Value::of).toList();
  }

  @Override
  public FragmentOrdinals ordinalsOf(int slot, ImmutableRoaringBitmap rows) {
    if (Numbers.areWhole(dimension.column().type())) {
      NumberReader column = numbers.numbersOf(slot, rows);
      return withClasses(ofNumbers(column), column.end());
    }
    FragmentOrdinals column = ordinals.ordinalsOf(slot, rows);
    return withClasses(ofKeys(column), column.end());
  }

  private FragmentOrdinals withClasses(OrdinalReader reader, int end) {
    return new FragmentOrdinals(classes, reader, FragmentOrdinals.Scope.ALL_FRAGMENTS, end);
  }

  private OrdinalReader ofNumbers(NumberReader column) {
    int ofNull = dimension.classOf(Value.ofNull());
    return (offsets, count, into) -> {
      boolean anyNull = column.gather(offsets, count, bits, nulls);
      for (int i = 0; i < count; i++) {
        into[i] = dimension.classOf(bits[i]);
      }
      for (int i = 0; anyNull && i < count; i++) {
        into[i] = nulls[i] ? ofNull : into[i];
        nulls[i] = false;
      }
    };
  }

  @SuppressWarnings("ReferenceEquality")
  private OrdinalReader ofKeys(FragmentOrdinals column) {
    if (column.keys() != keys) {
      keys = column.keys();
      known = new int[keys.size()];
    }
    int[] classOfKey = known;
    return (offsets, count, into) -> {
      column.ordinals().gather(offsets, count, into);
      for (int i = 0; i < count; i++) {
        int key = into[i];
        int found = classOfKey[key];
        if (found == 0) {
          found = 1 + dimension.classOf(column.keys().get(key));
          classOfKey[key] = found;
        }
        into[i] = found - 1;
      }
    };
  }
}
