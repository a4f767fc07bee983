package io.lanceidx.core.exec;

import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.column.ColumnSource;
import io.lanceidx.core.column.FallbackColumn;
import io.lanceidx.core.column.RowTestSelection;
import io.lanceidx.core.column.StoredColumn;
import io.lanceidx.core.column.TruthNumbers;
import io.lanceidx.core.decoded.Buckets;
import io.lanceidx.core.decoded.DecodedFragments;
import io.lanceidx.core.decoded.DimensionClasses;
import io.lanceidx.core.decoded.NumberSource;
import io.lanceidx.core.decoded.OrdinalSource;
import io.lanceidx.core.index.IndexWarnings;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.plan.Route;
import io.lanceidx.core.query.Dimension;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.Reuse;
import io.lanceidx.core.query.RowTest;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.task.ReadContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Fragments that have the same indexes, with their columns open. They are answered together, so a
 * posting is walked once for all of them and a key can stop at its first hit in any.
 */
final class FragmentGroup {
  private final List<Fragment> fragments;
  private final ReadContext context;
  private final Map<Column, ColumnSource> sources = new HashMap<>();
  private final Map<Column, StoredColumn> stored = new HashMap<>();
  private final Map<Fragment, ImmutableRoaringBitmap> zones;
  private final Reuse reuse;
  private Route route;

  /**
   * @param zones for some fragments, the only offsets at which the query's filter can be true
   * @param indexes they have passed verification; every other column is read from storage
   */
  FragmentGroup(
      List<Fragment> fragments,
      Map<Fragment, ImmutableRoaringBitmap> zones,
      Map<IndexBinding, ColumnSource> indexes,
      Route route,
      Reuse reuse,
      ReadContext context) {
    this.zones = zones;
    this.reuse = reuse;
    this.fragments = fragments;
    this.context = context;
    this.route = route;
    indexes.forEach(
        (binding, index) ->
            sources.put(binding.column(), new FallbackColumn(index, d -> fallBack(binding, d))));
    count(1);
  }

  List<Fragment> fragments() {
    return fragments;
  }

  boolean isStored(Column column) {
    return !sources.containsKey(column);
  }

  ColumnSource source(Column column) {
    ColumnSource index = sources.get(column);
    return index == null ? stored(column) : index;
  }

  /** For one of an operand's inputs. */
  NumberSource numbersOf(Operand input) {
    if (!(input instanceof Operand.Holds holds)) {
      return source(((Operand.Stored) input).column());
    }
    Filter condition = holds.condition().condition();
    return new TruthNumbers(
        fragments,
        selection(condition, Truth.TRUE),
        holds.condition().unknown() == GroupKey.ByTruth.Unknown.FALSE
            ? null
            : selection(condition, Truth.FALSE));
  }

  DecodedFragments decoded(Column column) {
    return stored(column).decoded();
  }

  private StoredColumn stored(Column column) {
    return stored.computeIfAbsent(
        column, any -> new StoredColumn(column, fragments, reuse, context));
  }

  /** For a key that is a column's value, its bucket or its elements. */
  OrdinalSource ordinalsOf(GroupKey key) {
    if (key instanceof GroupKey.ByBucket bucket) {
      return new Buckets(source(bucket.column()), bucket.column().type(), bucket.buckets());
    }
    return key instanceof GroupKey.ByElement element
        ? stored(element.column()).elements(element.emptyList())
        : source(((GroupKey.ByValue) key).column());
  }

  /**
   * A bucket is worked out for each row, and may throw. So it must not see those that an explode
   * drops.
   */
  FragmentMasks withoutDropped(FragmentMasks rows, List<GroupKey> keys) {
    for (GroupKey key : keys) {
      if (key instanceof GroupKey.ByElement element
          && element.emptyList() == GroupKey.ByElement.EmptyList.DROPPED
          && keys.stream().anyMatch(GroupKey.ByBucket.class::isInstance)) {
        return rows.select(stored(element.column()).rowsWithElements());
      }
    }
    return rows;
  }

  OrdinalSource classesIn(Dimension dimension) {
    ColumnSource key = source(dimension.column());
    return new DimensionClasses(dimension, key, key);
  }

  /** The live rows on which the filter, if there is one, is true. */
  FragmentMasks rowsWhere(@Nullable Filter filter) {
    FragmentMasks live = FragmentMasks.live(fragments, context);
    if (filter == null) {
      return live;
    }
    FragmentMasks candidates = zones.isEmpty() ? live : live.select(this::inZones);
    return candidates.select(selection(filter, Truth.TRUE));
  }

  private ImmutableRoaringBitmap inZones(int slot, ImmutableRoaringBitmap rows) {
    ImmutableRoaringBitmap kept = zones.get(fragments.get(slot));
    return kept == null ? rows : ImmutableRoaringBitmap.and(rows, kept);
  }

  RowSelection selection(Filter filter, Truth wanted) {
    return Probe.decompose(
        filter,
        wanted,
        new Probe.Combiner<RowSelection>() {
          @Override
          public RowSelection probe(Probe probe) {
            return source(probe.column()).rowsWhere(probe);
          }

          @Override
          public RowSelection rows(RowTest test, Truth result) {
            return new RowTestSelection(test, result, FragmentGroup.this::numbersOf);
          }

          @Override
          public RowSelection allOf(List<RowSelection> parts) {
            return RowSelection.allOf(parts);
          }

          @Override
          public RowSelection anyOf(List<RowSelection> parts) {
            return RowSelection.anyOf(parts);
          }
        });
  }

  private ColumnSource fallBack(IndexBinding binding, UnusableFileException damage) {
    context.data().requireVersionExists();
    IndexWarnings.unusable(context.table(), binding, damage);
    count(-1);
    route = Route.SCAN;
    count(1);
    return stored(binding.column());
  }

  private void count(long sign) {
    Counter counter =
        switch (route) {
          case METADATA -> Counter.METADATA_FRAGMENTS;
          case INDEX -> Counter.INDEX_FRAGMENTS;
          case SCAN -> Counter.SCAN_FRAGMENTS;
        };
    context.metrics().add(counter, sign * fragments.size());
  }
}
