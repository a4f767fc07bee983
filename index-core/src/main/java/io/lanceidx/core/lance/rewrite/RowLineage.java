package io.lanceidx.core.lance.rewrite;

import io.lanceidx.core.format.Proto;
import io.lanceidx.core.lance.write.FragmentForms;
import io.lanceidx.core.storage.StagedFragment;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Value;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BaseIntVector;
import org.lance.Dataset;
import org.lance.ipc.ScanOptions;

/**
 * What a table with stable row ids knows of some rows besides their values: each one's id, and the
 * versions that made it and last changed it. A row keeps all three when it moves.
 */
final class RowLineage {
  private static final List<String> COLUMNS =
      List.of(Column.ROW_ID.root(), "_row_created_at_version", "_row_last_updated_at_version");

  /** For each of the columns, the live rows' values in order. */
  private final List<long[]> values;

  RowLineage(Dataset dataset, List<Integer> fragments) throws Exception {
    List<LongStream.Builder> read = COLUMNS.stream().map(any -> LongStream.builder()).toList();
    for (int fragment : fragments) {
      WholeRows.scan(
          dataset,
          fragment,
          new ScanOptions.Builder().columns(COLUMNS),
          (batch, dictionaries) -> {
            for (int column = 0; column < COLUMNS.size(); column++) {
              BaseIntVector numbers = (BaseIntVector) batch.getVector(COLUMNS.get(column));
              for (int row = 0; row < batch.getRowCount(); row++) {
                read.get(column).add(numbers.getValueAsLong(row));
              }
            }
          });
    }
    this.values = read.stream().map(column -> column.build().toArray()).toList();
  }

  boolean matches(RowLineage other) {
    return Arrays.deepEquals(values.toArray(), other.values.toArray());
  }

  /** The fragments, which hold these rows in order, with their lineage. */
  StagedFragments onto(StagedFragments staged) {
    return FragmentForms.withLineage(
        staged,
        (first, end) ->
            new StagedFragment.Lineage(
                FragmentForms.idsOf(values.get(0), first, end),
                new Value.Bytes(versions(values.get(1), first, end)),
                new Value.Bytes(versions(values.get(2), first, end))));
  }

  private static byte[] versions(long[] versions, int first, int end) {
    Proto.RowVersions.Builder runs = Proto.RowVersions.newBuilder();
    for (int start = first, next = first + 1; next <= end; next++) {
      if (next == end || versions[next] != versions[start]) {
        runs.addRuns(
            FragmentForms.runOf(versions[start], (long) start - first, (long) next - first));
        start = next;
      }
    }
    return runs.build().toByteArray();
  }
}
