package io.lanceidx.spark.read;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;

/**
 * Spreads a task's row count over partial rows that are right for two different queries.
 *
 * <p>Spark offers {@code COUNT(DISTINCT 1)} to a source as if it were {@code COUNT(*)}. It then
 * merges the partial counts with {@code SUM(DISTINCT)} for the one and with {@code SUM} for the
 * other. Only the optimizer rule can tell them apart. Without it, a count of 7 is emitted as 1, 6,
 * 6 and -6: the sum is 7, and the distinct sum is 1 however many tasks do the same.
 */
final class SpreadCounts {
  private SpreadCounts() {}

  /**
   * {@code row} holds the results of the aggregates. The extra rows have NULL for all but the
   * counts.
   */
  static List<InternalRow> of(InternalRow row, List<Integer> counts) {
    long count = row.getLong(counts.get(0));
    List<Long> parts =
        count <= 1
            ? List.of(count)
            : count == 2 ? List.of(1L, 1L) : List.of(1L, count - 1, count - 1, 1 - count);
    List<InternalRow> rows = new ArrayList<>();
    for (long part : parts) {
      InternalRow next = rows.isEmpty() ? row : new GenericInternalRow(row.numFields());
      counts.forEach(field -> next.setLong(field, part));
      rows.add(next);
    }
    return rows;
  }
}
