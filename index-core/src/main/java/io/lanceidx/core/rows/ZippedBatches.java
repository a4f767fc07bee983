package io.lanceidx.core.rows;

import io.lanceidx.core.value.Batch;
import io.lanceidx.core.value.BatchStream;
import io.lanceidx.core.value.ColumnValues;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Some columns of the same rows from one stream, and the others from a second, however each cuts
 * its batches.
 */
final class ZippedBatches implements BatchStream {
  private static final class Side {
    final BatchStream batches;
    Batch batch = new Batch(0, List.of());
    int done;

    Side(BatchStream batches) {
      this.batches = batches.filter(rows -> rows.size() > 0);
    }

    /** How many rows are at hand; 0 at the end. */
    int ready() {
      if (done == batch.size()) {
        batch = batches.next().orElse(new Batch(0, List.of()));
        done = 0;
      }
      return batch.size() - done;
    }

    Iterator<ColumnValues> next(int rows) {
      int[] wanted = IntStream.range(done, done + rows).toArray();
      done += rows;
      return batch.columns().stream()
          .map(values -> rows == batch.size() ? values : values.select(wanted))
          .iterator();
    }
  }

  private final Side first;
  private final Side second;
  private final List<Boolean> isOfFirst;

  /** {@code isOfFirst} has an entry for each column of the result. */
  ZippedBatches(BatchStream first, BatchStream second, List<Boolean> isOfFirst) {
    this.first = new Side(first);
    this.second = new Side(second);
    this.isOfFirst = isOfFirst;
  }

  @Override
  public Optional<Batch> next() {
    if ((first.ready() == 0) != (second.ready() == 0)) {
      throw new IllegalStateException(
          "Two reads of the same rows have found different numbers of them.");
    }
    int rows = Math.min(first.ready(), second.ready());
    if (rows == 0) {
      return Optional.empty();
    }
    Iterator<ColumnValues> these = first.next(rows);
    Iterator<ColumnValues> those = second.next(rows);
    return Optional.of(
        new Batch(rows, isOfFirst.stream().map(own -> (own ? these : those).next()).toList()));
  }

  @Override
  public void close() {
    try {
      first.batches.close();
    } finally {
      second.batches.close();
    }
  }
}
