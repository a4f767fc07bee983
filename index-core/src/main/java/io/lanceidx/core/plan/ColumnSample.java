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
        .get(key, new ReadMetrics(), () -> estimate(countsOf(engine, table, first, column)));
  }

  /** By the values' hashes, so that long values are not held. */
  @SuppressWarnings("ReferenceEquality")
  private static Collection<Integer> countsOf(
      Engine engine, TableVersion table, List<Fragment> fragments, Column column) {
    Map<Integer, Integer> counts = new HashMap<>();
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
            counts.merge(each.hashCode(), 1, Integer::sum);
            rows += each == value ? 0 : 1;
          }
        }
      }
    }
    return counts.values();
  }

  /**
   * Chao's estimator: values seen once hint at unseen ones, the more so the fewer are seen twice.
   */
  private static long estimate(Collection<Integer> counts) {
    long rows = counts.stream().mapToLong(Integer::longValue).sum();
    long once = counts.stream().filter(count -> count == 1).count();
    long twice = counts.stream().filter(count -> count == 2).count();
    boolean hardlyRepeat = CostModel.hardlyRepeat(once, rows);
    return hardlyRepeat ? Long.MAX_VALUE : counts.size() + once * (once - 1) / (2 * (twice + 1));
  }
}
