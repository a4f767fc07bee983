package io.lanceidx.core.exec;

import io.lanceidx.core.column.Cells;
import io.lanceidx.core.column.ColumnSource;
import io.lanceidx.core.query.Detail;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.rows.Masks;
import io.lanceidx.core.rows.Selection;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The combinations of some keys in a run's selected rows. Keys that are conditions split the rows
 * into parts, by bitmap operations; the columns of the other keys are then tallied in each part.
 */
final class KeyCells implements Cells {
  private record Part(List<Value> truths, Masks rows) {}

  private final List<ColumnSource> columns = new ArrayList<>();
  private final Detail detail;
  private final Iterator<Part> parts;
  private final boolean[] isTruth;

  /** For each key, its position among the columns or among the truths. */
  private final int[] positions;

  private List<Value> truths = List.of();
  private Cells cells = Cells.ofRows(0);

  KeyCells(Run run, Masks rows, List<GroupKey> keys, Detail detail) {
    this.detail = detail;
    this.isTruth = new boolean[keys.size()];
    this.positions = new int[keys.size()];
    List<Part> split = List.of(new Part(List.of(), rows));
    for (int key = 0; key < keys.size(); key++) {
      if (keys.get(key) instanceof GroupKey.ByValue value) {
        positions[key] = columns.size();
        columns.add(run.source(value.column()));
      } else {
        isTruth[key] = true;
        positions[key] = key - columns.size();
        split = split(split, ((GroupKey.ByTruth) keys.get(key)).condition(), run);
      }
    }
    this.parts = split.iterator();
  }

  private static List<Part> split(List<Part> parts, Filter condition, Run run) {
    Selection isTrue = run.selection(condition, Truth.TRUE);
    boolean twoValued = condition.tests().allMatch(ValueTest.IsNull.class::isInstance);
    Selection isFalse = twoValued ? (slot, rest) -> rest : run.selection(condition, Truth.FALSE);
    List<Part> split = new ArrayList<>();
    for (Part part : parts) {
      Masks trueRows = part.rows().select(isTrue);
      Masks rest = part.rows().minus(trueRows);
      Masks falseRows = rest.select(isFalse);
      split.add(with(part, Value.of(true), trueRows));
      split.add(with(part, Value.of(false), falseRows));
      if (!twoValued) {
        split.add(with(part, Value.ofNull(), rest.minus(falseRows)));
      }
    }
    return split.stream().filter(part -> part.rows().count() > 0).toList();
  }

  private static Part with(Part part, Value truth, Masks rows) {
    return new Part(Stream.concat(part.truths().stream(), Stream.of(truth)).toList(), rows);
  }

  @Override
  public boolean next() {
    while (!cells.next()) {
      if (!parts.hasNext()) {
        return false;
      }
      Part part = parts.next();
      truths = part.truths();
      cells = Cells.of(columns, part.rows(), detail);
    }
    return true;
  }

  @Override
  public Value key(int key) {
    return isTruth[key] ? truths.get(positions[key]) : cells.key(positions[key]);
  }

  @Override
  public long rows() {
    return cells.rows();
  }
}
