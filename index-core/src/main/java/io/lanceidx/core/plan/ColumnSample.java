package io.lanceidx.core.plan;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.DataReader;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.Batch;
import io.lanceidx.core.value.BatchStream;
import io.lanceidx.core.value.Value;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Guesses how many distinct values a stored column has, or elements if it holds lists, from how
 * often its first values repeat.
 */
final class ColumnSample {
  private record Key(String table, List<String> dataFiles, String field)
      implements ReadCache.Key<Long> {
    @Override
    public long heapBytes(Long values) {
      return 0;
    }
  }

  private record WidthKey(Key column) implements ReadCache.Key<Long> {
    @Override
    public long heapBytes(Long bytes) {
      return 0;
    }
  }

  private ColumnSample() {}

  /**
   * The mean heap that its first few values take. The size of the files says little of values that
   * compress well.
   */
  static long likelyValueBytes(Engine engine, Snapshot snapshot, Fragment first, Column column) {
    TableVersion table = snapshot.table();
    return engine
        .cache()
        .get(
            new WidthKey(
                new Key(table.location().identity(), first.dataFiles(), table.identityOf(column))),
            new ReadMetrics(),
            () -> {
              try (DataReader data = engine.storage().reads().data(table);
                  BatchStream batches = data.scanFirst(CostModel.WEIGHED_ROWS, first, column)) {
                Batch batch = batches.next().orElse(new Batch(0, List.of()));
                return (long)
                    IntStream.range(0, batch.size())
                        .mapToLong(row -> batch.columns().get(0).get(row).heapBytes())
                        .average()
                        .orElse(0);
              }
            });
  }

  /** {@code Long.MAX_VALUE} if they hardly repeat. */
  static long likelyValues(Engine engine, Snapshot snapshot, Column column) {
    TableVersion table = snapshot.table();
    List<Fragment> first = Fragment.inGroupsOf(CostModel.SAMPLED_ROWS, snapshot.fragments()).get(0);
    Key key =
        new Key(table.location().identity(), first.get(0).dataFiles(), table.identityOf(column));
    return engine
        .cache()
        .get(
            key,
            new ReadMetrics(),
            () -> estimate(sampleOf(engine, table, first, column), snapshot.liveRows()));
  }

  /** By the values' hashes, so that long values are not held. */
  @SuppressWarnings("ReferenceEquality")
  private static int[] sampleOf(
      Engine engine, TableVersion table, List<Fragment> fragments, Column column) {
    IntStream.Builder hashes = IntStream.builder();
    int batchRows =
        Math.min(
            CostModel.SAMPLED_ROWS,
            MemoryBudget.batchRows(Math.max(1, table.estimatedRowBytes(List.of(column)))));
    try (DataReader data = engine.storage().reads().data(table);
        BatchStream batches = data.scan(fragments, List.of(column), batchRows)) {
      int rows = 0;
      for (Optional<Batch> batch = batches.next();
          batch.isPresent();
          batch = rows < CostModel.SAMPLED_ROWS ? batches.next() : Optional.empty()) {
        for (int row = 0; row < batch.get().size(); row++, rows++) {
          Value value = batch.get().columns().get(0).get(row);
          for (Value each : value instanceof Value.Nested list ? list.elements() : List.of(value)) {
            hashes.add(each.hashCode());
            rows += each == value ? 0 : 1;
          }
        }
      }
    }
    return hashes.build().toArray();
  }

  /**
   * Chao's estimator: values seen once hint at unseen ones, the more so the fewer are seen twice.
   */
  private static long estimate(int[] hashes, long tableRows) {
    Map<Integer, Integer> seen = new HashMap<>();
    Arrays.stream(hashes).forEach(hash -> seen.merge(hash, 1, Integer::sum));
    Collection<Integer> counts = seen.values();
    long rows = hashes.length;
    long runs =
        IntStream.range(0, hashes.length)
            .filter(row -> row == 0 || hashes[row] != hashes[row - 1])
            .count();
    if (runs == counts.size()) {
      // No value comes back, as in a sorted column, so later rows bring new ones at the same rate.
      return (long) ((double) runs * Math.max(1, (double) tableRows / (double) Math.max(1, rows)));
    }
    long once = counts.stream().filter(count -> count == 1).count();
    long twice = counts.stream().filter(count -> count == 2).count();
    boolean hardlyRepeat = CostModel.hardlyRepeat(once, rows);
    return hardlyRepeat ? Long.MAX_VALUE : counts.size() + once * (once - 1) / (2 * (twice + 1));
  }
}
