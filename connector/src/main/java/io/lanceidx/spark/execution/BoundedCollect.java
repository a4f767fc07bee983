package io.lanceidx.spark.execution;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.cost.JoinCosts;
import io.lanceidx.spark.task.Parcel;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** Spark's {@code collect}, for which neither a task nor the driver holds more than a limit. */
final class BoundedCollect {
  /** What a task has found. It sends its rows only if they fit its share. */
  private record Part(long heapBytes, @Nullable List<UnsafeRow> rows) implements Serializable {}

  private BoundedCollect() {}

  /** Empty if the rows would take more heap than that, as a dimension. */
  static Optional<List<InternalRow>> of(JavaRDD<InternalRow> rows, long mostBytes) {
    long share = mostBytes / Math.max(1, rows.getNumPartitions());
    List<Part> parts = run(rows, partition -> share, mostBytes);
    if (parts.stream().anyMatch(part -> part.rows() == null) && sizeOf(parts) <= mostBytes) {
      // They fit, but are spread unevenly.
      long[] sizes = parts.stream().mapToLong(Part::heapBytes).toArray();
      parts = run(rows, partition -> sizes[partition], mostBytes);
    }
    return parts.stream().anyMatch(part -> part.rows() == null)
        ? Optional.empty()
        : Optional.of(
            parts.stream()
                .<InternalRow>flatMap(part -> requireNonNull(part.rows()).stream())
                .toList());
  }

  private static long sizeOf(List<Part> parts) {
    return parts.stream().mapToLong(Part::heapBytes).sum();
  }

  private interface Shares extends IntToLongFunction, Serializable {}

  private static List<Part> run(JavaRDD<InternalRow> rows, Shares shares, long mostBytes) {
    return rows
        .mapPartitionsWithIndex(
            (partition, all) ->
                List.of(new Parcel<>(take(all, shares.applyAsLong(partition), mostBytes)))
                    .iterator(),
            true)
        .collect()
        .stream()
        .map(Parcel::open)
        .toList();
  }

  private static Part take(Iterator<InternalRow> rows, long share, long mostBytes) {
    List<UnsafeRow> kept = new ArrayList<>();
    long bytes = 0;
    while (bytes <= mostBytes && rows.hasNext()) {
      UnsafeRow row = (UnsafeRow) rows.next();
      bytes += JoinCosts.heapBytesOf(row.getSizeInBytes());
      if (bytes <= share) {
        kept.add(row.copy());
      }
    }
    return new Part(bytes, bytes <= share ? kept : null);
  }
}
