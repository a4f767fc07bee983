package io.lanceidx.core.exec;

import io.lanceidx.core.aggregate.GroupingPass;
import io.lanceidx.core.group.ValueCountCursor;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.query.Dimension;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Counts rows that are joined to {@link Dimension}s. The kernel groups them by their class in each
 * dimension. This cursor then gives each combination once for each choice of the classes' rows.
 */
final class JoinedCursor implements ValueCountCursor {
  private final List<GroupKey> keys;
  private final List<Dimension> joined;
  private final ValueCountCursor byClass;

  /**
   * For each key, its position among those of {@code byClass} or, for a look-up, in {@code joined}.
   */
  private final int[] positions;

  private final int firstClassKey;
  private final List<List<Dimension.Match>> matches;
  private final int[] chosen;

  private JoinedCursor(
      FragmentGroup fragments,
      FragmentMasks rows,
      GroupingPass pass,
      List<Dimension> needed,
      List<Dimension> all) {
    this.keys = pass.keys();
    this.positions = new int[keys.size()];
    this.joined = needed;
    List<GroupKey> own = new ArrayList<>();
    for (int key = 0; key < keys.size(); key++) {
      if (keys.get(key) instanceof GroupKey.ByLookup lookup) {
        positions[key] = joined.indexOf(all.get(lookup.dimension()));
      } else {
        positions[key] = own.size();
        own.add(keys.get(key));
      }
    }
    this.firstClassKey = own.size();
    this.byClass = new KeyCountCursor(fragments, rows, pass, own, joined);
    this.matches = new ArrayList<>(Collections.nCopies(joined.size(), List.of()));
    this.chosen = new int[joined.size()];
  }

  /** The dimensions that a pass can't ignore: it groups by them, or they change its counts. */
  private static List<Dimension> neededBy(GroupingPass pass, List<Dimension> all) {
    return IntStream.range(0, all.size())
        .filter(
            position ->
                pass.keys().stream()
                        .anyMatch(
                            key ->
                                key instanceof GroupKey.ByLookup by && by.dimension() == position)
                    || (pass.detail() == NeededDetail.COUNTS && all.get(position).repeatsRows()))
        .mapToObj(all::get)
        .toList();
  }

  static ValueCountCursor of(
      FragmentGroup fragments, FragmentMasks rows, GroupingPass pass, List<Dimension> all) {
    List<Dimension> needed = neededBy(pass, all);
    return needed.isEmpty()
        ? new KeyCountCursor(fragments, rows, pass, pass.keys(), needed)
        : new JoinedCursor(fragments, rows, pass, needed, all);
  }

  @Override
  public boolean next() {
    for (int dimension = 0; dimension < chosen.length; dimension++) {
      if (++chosen[dimension] < matches.get(dimension).size()) {
        return true;
      }
      chosen[dimension] = 0;
    }
    if (!byClass.next()) {
      return false;
    }
    for (int dimension = 0; dimension < chosen.length; dimension++) {
      int number = (int) ((Value.Int64) byClass.key(firstClassKey + dimension)).value();
      matches.set(dimension, joined.get(dimension).classes().get(number));
    }
    return true;
  }

  @Override
  public Value key(int key) {
    return keys.get(key) instanceof GroupKey.ByLookup lookup
        ? match(positions[key]).values().get(lookup.field())
        : byClass.key(positions[key]);
  }

  @Override
  public long rows() {
    return Math.multiplyExact(byClass.rows(), repeats());
  }

  @Override
  public long repeats() {
    long repeats = 1;
    for (int dimension = 0; dimension < chosen.length; dimension++) {
      repeats = Math.multiplyExact(repeats, match(dimension).rows());
    }
    return repeats;
  }

  @Override
  public Value folded(int fold) {
    return byClass.folded(fold);
  }

  private Dimension.Match match(int dimension) {
    return matches.get(dimension).get(chosen[dimension]);
  }
}
