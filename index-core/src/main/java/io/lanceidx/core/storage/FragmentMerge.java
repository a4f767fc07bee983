package io.lanceidx.core.storage;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Some fragments whose live rows are to be written anew, together.
 *
 * @param dirty the ids of those that are worth a rewrite by themselves
 */
public record FragmentMerge(List<Fragment> sources, int mostRows, Set<Integer> dirty)
    implements Serializable {
  /**
   * A fragment is rewritten by itself once more than one row in this many is deleted, as in Lance.
   */
  private static final int SHARE_DELETED = 10;

  /**
   * Merges fragments of under half the wanted size, so that a row is rewritten only a few times.
   */
  public static List<FragmentMerge> plan(
      Snapshot snapshot, int mostRows, Predicate<Fragment> isDirty) {
    // Stable row ids keep an index valid, but only if each segment covers all of a merge or none of
    // it.
    List<IndexSegment> borders = snapshot.table().stableRowIds() ? snapshot.segments() : List.of();
    Map<List<Boolean>, List<Fragment>> open = new LinkedHashMap<>();
    List<List<Fragment>> groups = new ArrayList<>();
    Map<List<Boolean>, Long> rows = new HashMap<>();
    for (Fragment fragment : snapshot.fragments()) {
      if (2L * fragment.liveRows() < mostRows || isDirty.test(fragment)) {
        List<Boolean> coverage = borders.stream().map(segment -> segment.covers(fragment)).toList();
        if (rows.merge(coverage, (long) fragment.liveRows(), Long::sum) > mostRows
            || !open.containsKey(coverage)) {
          List<Fragment> group = new ArrayList<>();
          groups.add(group);
          open.put(coverage, group);
          rows.put(coverage, (long) fragment.liveRows());
        }
        requireNonNull(open.get(coverage)).add(fragment);
      }
    }
    return groups.stream()
        .map(
            group ->
                new FragmentMerge(
                    List.copyOf(group),
                    mostRows,
                    group.stream().filter(isDirty).map(Fragment::id).collect(Collectors.toSet())))
        .filter(FragmentMerge::isWorthDoing)
        .toList();
  }

  public boolean isWorthDoing() {
    return sources.size() > 1 || dirty.contains(sources.get(0).id());
  }

  public static boolean hasManyDeleted(Fragment fragment) {
    return (long) (fragment.physicalRows() - fragment.liveRows()) * SHARE_DELETED
        > fragment.physicalRows();
  }

  public long liveRows() {
    return sources.stream().mapToLong(Fragment::liveRows).sum();
  }

  public List<Integer> ids() {
    return sources.stream().map(Fragment::id).toList();
  }
}
