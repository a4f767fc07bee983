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
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Hashes;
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
  private record Key(String table, List<String> dataFiles, List<String> fields)
      implements ReadCache.Key<Repeats> {
    @Override
    public long heapBytes(Repeats repeats) {
      return 0;
    }
  }

  private record WidthKey(Key column) implements ReadCache.Key<Long> {
    @Override
    public long heapBytes(Long bytes) {
      return 0;
    }
  }

  /**
   * How the first rows repeat their values.
   *
   * @param likelyValues in the whole table; {@code Long.MAX_VALUE} if they hardly repeat
   * @param changes the share of the rows that differ from the one before
   */
  record Repeats(long likelyValues, double changes) {
    /** The values of so many rows, if a filter keeps neighbours together. */
    double among(long rows) {
      return Math.min((double) likelyValues, Math.ceil(changes * (double) rows));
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
                new Key(
                    table.location().identity(),
                    first.dataFiles(),
                    List.of(table.identityOf(column)))),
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

  /** Of the combinations of the columns' values. A list must be alone. */
  static Repeats repeatsOf(Engine engine, Snapshot snapshot, List<Column> columns) {
    TableVersion table = snapshot.table();
    List<Fragment> first = Fragment.inGroupsOf(CostModel.SAMPLED_ROWS, snapshot.fragments()).get(0);
    Key key =
        new Key(
            table.location().identity(),
            first.get(0).dataFiles(),
            columns.stream().map(table::identityOf).sorted().toList());
    Repeats sampled =
        engine
            .cache()
            .get(key, new ReadMetrics(), () -> estimate(sampleOf(engine, table, first, columns)));
    return sampled.likelyValues() > 0
        ? sampled
        : new Repeats(
            (long) Math.ceil(sampled.changes() * (double) snapshot.liveRows()), sampled.changes());
  }

  /** The values' hashes, so that long values are not held. */
  private static int[] sampleOf(
      Engine engine, TableVersion table, List<Fragment> fragments, List<Column> columns) {
    IntStream.Builder hashes = IntStream.builder();
    int batchRows =
        Math.min(
            CostModel.SAMPLED_ROWS,
            MemoryBudget.batchRows(Math.max(1, table.estimatedRowBytes(columns))));
    try (DataReader data = engine.storage().reads().data(table);
        BatchStream batches = data.scan(fragments, columns, batchRows)) {
      int rows = 0;
      for (Optional<Batch> batch = batches.next();
          batch.isPresent();
          batch = rows < CostModel.SAMPLED_ROWS ? batches.next() : Optional.empty()) {
        for (int row = 0; row < batch.get().size(); row++, rows++) {
          if (batch.get().columns().get(0).get(row) instanceof Value.Nested list) {
            list.elements().forEach(element -> hashes.add(element.hashCode()));
            rows += list.elements().size();
          } else {
            hashes.add(hashOf(batch.get(), row));
          }
        }
      }
    }
    return hashes.build().toArray();
  }

  private static int hashOf(Batch batch, int row) {
    long hash = 0;
    for (ColumnValues column : batch.columns()) {
      hash = (hash + column.get(row).hashCode()) * Hashes.MIX;
    }
    return (int) (hash >>> Integer.SIZE);
  }

  /**
   * Chao's estimator: values seen once hint at unseen ones, the more so the fewer are seen twice.
   */
  private static Repeats estimate(int[] hashes) {
    Map<Integer, Integer> seen = new HashMap<>();
    Arrays.stream(hashes).forEach(hash -> seen.merge(hash, 1, Integer::sum));
    Collection<Integer> counts = seen.values();
    long rows = hashes.length;
    long runs =
        IntStream.range(0, hashes.length)
            .filter(row -> row == 0 || hashes[row] != hashes[row - 1])
            .count();
    double changes = (double) Math.max(1, runs) / (double) Math.max(1, rows);
    if (CostModel.hardlyRepeat(counts.size(), runs)) {
      // Values hardly come back, as in a sorted column. Their number then depends on the table's
      // size, and is left open.
      return new Repeats(0, changes);
    }
    long once = counts.stream().filter(count -> count == 1).count();
    long twice = counts.stream().filter(count -> count == 2).count();
    boolean hardlyRepeat = CostModel.hardlyRepeat(once, rows);
    return new Repeats(
        hardlyRepeat ? Long.MAX_VALUE : counts.size() + once * (once - 1) / (2 * (twice + 1)),
        changes);
  }
}
