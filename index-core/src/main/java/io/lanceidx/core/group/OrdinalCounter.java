package io.lanceidx.core.group;

import io.lanceidx.core.decoded.FragmentOrdinals;
import io.lanceidx.core.decoded.NumberReader;
import io.lanceidx.core.decoded.NumberSource;
import io.lanceidx.core.decoded.OffsetBatches;
import io.lanceidx.core.decoded.OrdinalReader;
import io.lanceidx.core.decoded.OrdinalSource;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.value.Value;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * The ordinal kernel: walks the selected rows, counts them by their ordinals, and computes each
 * {@link Fold} for the same groups. It serves any number of columns from any source. Fragments with
 * equal dictionaries share a table. If the query only asks which combinations occur, the walk ends
 * once that table has seen them all.
 */
public final class OrdinalCounter implements ValueCountCursor {
  private final List<? extends OrdinalSource> columns;
  private final List<Fold> folds;
  private final Map<Operand, NumberSource> measures = new HashMap<>();
  private final Map<Operand, OperandBatch> operands = new LinkedHashMap<>();
  private final FragmentMasks masks;
  private final NeededDetail detail;
  private final int[] offsets = new int[OrdinalSource.BATCH_ROWS];
  private final int[][] ordinals;
  private CountTable table = new DenseCountTable(List.of(), new long[1]);
  private List<FoldState> totals = List.of();

  /** How many more rows the table may take. */
  private long room;

  private int slot = -1;

  /** The rows of the current fragment that are still to be counted. */
  private ImmutableRoaringBitmap left = new MutableRoaringBitmap();

  private @Nullable List<FragmentOrdinals> ofLeft;

  public OrdinalCounter(
      List<? extends OrdinalSource> columns, FragmentMasks masks, NeededDetail detail) {
    this(
        columns,
        List.of(),
        input -> {
          throw new IllegalStateException("No fold reads " + input);
        },
        masks,
        detail);
  }

  public OrdinalCounter(
      List<? extends OrdinalSource> columns,
      List<Fold> folds,
      Function<Operand, NumberSource> sources,
      FragmentMasks masks,
      NeededDetail detail) {
    this.columns = columns;
    this.folds = folds;
    this.masks = masks;
    this.detail = detail;
    this.ordinals = new int[Math.max(1, columns.size())][OrdinalSource.BATCH_ROWS];
    for (Fold fold : folds) {
      operands.computeIfAbsent(fold.operand(), OperandBatch::new);
      fold.operand().inputs().forEach(input -> measures.computeIfAbsent(input, sources));
    }
  }

  @Override
  public boolean next() {
    while (!table.next()) {
      if (!findRows()) {
        return false;
      }
      fillTable();
    }
    return true;
  }

  @Override
  public Value key(int column) {
    return table.key(column);
  }

  @Override
  public long rows() {
    return table.rows();
  }

  @Override
  public Value folded(int fold) {
    return totals.get(fold).of(table.group(), table.rows());
  }

  private boolean findRows() {
    while (left.isEmpty() && slot + 1 < masks.size()) {
      left = masks.get(++slot);
    }
    return !left.isEmpty();
  }

  private void fillTable() {
    List<List<Value>> dictionaries = dictionaries();
    table = CountTable.of(dictionaries, folds.size());
    totals = folds.stream().map(FoldState::of).toList();
    room =
        folds.stream().anyMatch(fold -> fold.kind() == Fold.Kind.VALUES)
            ? FoldValues.MOST_ROWS
            : Long.MAX_VALUE;
    do {
      boolean holdsAllKeys =
          ordinalsOfLeft().stream()
              .allMatch(column -> column.scope() == FragmentOrdinals.Scope.ALL_FRAGMENTS);
      count();
      if (holdsAllKeys && isDone()) {
        slot = masks.size();
        left = new MutableRoaringBitmap();
      }
    } while (room > 0 && !table.isFull() && findRows() && areEqual(dictionaries(), dictionaries));
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean areEqual(List<List<Value>> these, List<List<Value>> those) {
    return IntStream.range(0, these.size())
        .allMatch(
            column ->
                these.get(column) == those.get(column)
                    || these.get(column).equals(those.get(column)));
  }

  private List<List<Value>> dictionaries() {
    return ordinalsOfLeft().stream().map(FragmentOrdinals::keys).toList();
  }

  private List<FragmentOrdinals> ordinalsOfLeft() {
    if (ofLeft == null) {
      ofLeft = columns.stream().map(column -> column.ordinalsOf(slot, left)).toList();
    }
    return ofLeft;
  }

  private boolean isDone() {
    return detail != NeededDetail.COUNTS && table.isSaturated();
  }

  /** Counts the rows for which every column has values, and takes them off those that are left. */
  private void count() {
    List<FragmentOrdinals> keys = ordinalsOfLeft();
    Map<Operand, NumberReader> numbers = new HashMap<>();
    measures.forEach((input, source) -> numbers.put(input, source.numbersOf(slot, left)));
    int end =
        IntStream.concat(
                keys.stream().mapToInt(FragmentOrdinals::end),
                numbers.values().stream().mapToInt(NumberReader::end))
            .min()
            .orElse(Integer.MAX_VALUE);
    end = left.getCardinality() > room ? Math.min(end, left.select((int) room)) : end;
    ImmutableRoaringBitmap now = FragmentMasks.below(end, left);
    room -= now.getCardinality();
    left = FragmentMasks.from(end, left);
    ofLeft = null;
    OperandBatch[] batchOfFold =
        folds.stream().map(fold -> operands.get(fold.operand())).toArray(OperandBatch[]::new);
    IntSupplier batches = batchesOf(now, keys);
    for (int count = batches.getAsInt(); count > 0 && !isDone(); count = batches.getAsInt()) {
      for (int column = 0; column < keys.size(); column++) {
        keys.get(column).ordinals().gather(offsets, count, ordinals[column]);
      }
      table.add(ordinals, count);
      for (OperandBatch operand : operands.values()) {
        operand.evaluate(numbers, offsets, count);
      }
      for (int fold = 0; fold < batchOfFold.length; fold++) {
        totals.get(fold).add(batchOfFold[fold], ordinals[0], count, table.capacity());
      }
    }
  }

  /**
   * Each call fills {@link #offsets} and says how far; 0 at the end. At most one key repeats rows.
   */
  private IntSupplier batchesOf(ImmutableRoaringBitmap rows, List<FragmentOrdinals> keys) {
    for (FragmentOrdinals key : keys) {
      if (key.ordinals() instanceof OrdinalReader.Repeating elements) {
        IntIterator each = rows.getIntIterator();
        return () -> elements.nextBatch(each, offsets);
      }
    }
    return new OffsetBatches(rows, offsets)::next;
  }
}
