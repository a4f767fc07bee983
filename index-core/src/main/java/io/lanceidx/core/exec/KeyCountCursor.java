package io.lanceidx.core.exec;

import io.lanceidx.core.aggregate.GroupingPass;
import io.lanceidx.core.column.ColumnSource;
import io.lanceidx.core.decoded.OrdinalSource;
import io.lanceidx.core.group.OrdinalCounter;
import io.lanceidx.core.group.ValueCountCursor;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.query.Dimension;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Counts the selected rows of some fragments by their grouping keys. Keys that are conditions first
 * split the rows into parts, by bitmap operations: {@code c > 0} gives a true, a false and a NULL
 * part. The columns of the other keys are then counted in each part.
 */
final class KeyCountCursor implements ValueCountCursor {
  private record RowsWithTruths(List<Value> truths, FragmentMasks rows) {}

  private final List<OrdinalSource> columns = new ArrayList<>();
  private final FragmentGroup fragments;
  private final GroupingPass pass;
  private final Iterator<RowsWithTruths> parts;
  private final boolean[] isTruth;

  /** For each key, its position in {@code columns} or, for a condition, in {@code truths}. */
  private final int[] positions;

  private List<Value> truths = List.of();
  private ValueCountCursor counts = ValueCountCursor.ofRows(0);

  /** Its keys are the given ones, none of them a look-up, and then the class in each dimension. */
  KeyCountCursor(
      FragmentGroup fragments,
      FragmentMasks rows,
      GroupingPass pass,
      List<GroupKey> keys,
      List<Dimension> dimensions) {
    this.fragments = fragments;
    this.pass = pass;
    this.isTruth = new boolean[keys.size() + dimensions.size()];
    this.positions = new int[isTruth.length];
    List<RowsWithTruths> split =
        List.of(new RowsWithTruths(List.of(), fragments.withoutDropped(rows, keys)));
    for (int key = 0; key < isTruth.length; key++) {
      if (key < keys.size() && keys.get(key) instanceof GroupKey.ByTruth truth) {
        isTruth[key] = true;
        positions[key] = key - columns.size();
        split = split(split, truth, fragments);
      } else {
        positions[key] = columns.size();
        columns.add(
            key < keys.size()
                ? fragments.ordinalsOf(keys.get(key))
                : fragments.classesIn(dimensions.get(key - keys.size())));
      }
    }
    this.parts = split.iterator();
  }

  private static List<RowsWithTruths> split(
      List<RowsWithTruths> parts, GroupKey.ByTruth key, FragmentGroup fragments) {
    Filter condition = key.condition();
    RowSelection isTrue = fragments.selection(condition, Truth.TRUE);
    boolean twoValued = key.unknown() == GroupKey.ByTruth.Unknown.FALSE;
    RowSelection isFalse = twoValued ? null : fragments.selection(condition, Truth.FALSE);
    List<RowsWithTruths> split = new ArrayList<>();
    for (RowsWithTruths part : parts) {
      FragmentMasks trueRows = part.rows().select(isTrue);
      FragmentMasks rest = part.rows().minus(trueRows);
      FragmentMasks falseRows = isFalse == null ? rest : rest.select(isFalse);
      split.add(with(part, Value.of(true), trueRows));
      split.add(with(part, Value.of(false), falseRows));
      if (!twoValued) {
        split.add(with(part, Value.ofNull(), rest.minus(falseRows)));
      }
    }
    return split.stream().filter(part -> part.rows().count() > 0).toList();
  }

  private static RowsWithTruths with(RowsWithTruths part, Value truth, FragmentMasks rows) {
    return new RowsWithTruths(
        Stream.concat(part.truths().stream(), Stream.of(truth)).toList(), rows);
  }

  @Override
  public boolean next() {
    while (!counts.next()) {
      if (!parts.hasNext()) {
        return false;
      }
      RowsWithTruths part = parts.next();
      truths = part.truths();
      counts = countsIn(part.rows());
    }
    return true;
  }

  /** A single column knows best how to count its own values. */
  private ValueCountCursor countsIn(FragmentMasks rows) {
    if (pass.folds().isEmpty() && columns.isEmpty()) {
      return ValueCountCursor.ofRows(rows.count());
    }
    return pass.folds().isEmpty()
            && columns.size() == 1
            && columns.get(0) instanceof ColumnSource column
        ? column.values(rows, pass.detail())
        : new OrdinalCounter(columns, pass.folds(), fragments::numbersOf, rows, pass.detail());
  }

  @Override
  public Value folded(int fold) {
    return counts.folded(fold);
  }

  @Override
  public Value key(int key) {
    return isTruth[key] ? truths.get(positions[key]) : counts.key(positions[key]);
  }

  @Override
  public long rows() {
    return counts.rows();
  }
}
