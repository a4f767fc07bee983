package io.lanceidx.core.lance.rewrite;

import io.lanceidx.core.format.Proto;
import io.lanceidx.core.lance.write.FragmentForms;
import io.lanceidx.core.storage.StagedFragment;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Value;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BaseIntVector;
import org.lance.Dataset;
import org.lance.fragment.RowIdMeta;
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
    List<StagedFragment> described = new ArrayList<>();
    int first = 0;
    for (StagedFragment fragment : staged.fragments()) {
      int end = first + Math.toIntExact(fragment.rows());
      described.add(
          new StagedFragment(
              fragment.files(),
              fragment.rows(),
              new StagedFragment.Lineage(
                  new Value.Bytes(ids(first, end)),
                  new Value.Bytes(versions(values.get(1), first, end)),
                  new Value.Bytes(versions(values.get(2), first, end)))));
      first = end;
    }
    return new StagedFragments(described, staged.spoiledColumns());
  }

  /**
   * Lance stores ascending ids in far fewer bytes, so each such run is encoded alone. Protobufs
   * join end to end.
   */
  private byte[] ids(int first, int end) {
    long[] ids = values.get(0);
    ByteArrayOutputStream runs = new ByteArrayOutputStream();
    for (int start = first, next = first + 1; next <= end; next++) {
      if (next == end || ids[next] < ids[next - 1]) {
        runs.writeBytes(
            FragmentForms.bytesOf(
                    RowIdMeta.fromRowIds(Arrays.copyOfRange(ids, start, next)).getMetadata())
                .value());
        start = next;
      }
    }
    return runs.toByteArray();
  }

  private static byte[] versions(long[] versions, int first, int end) {
    Proto.RowVersions.Builder runs = Proto.RowVersions.newBuilder();
    for (int start = first, next = first + 1; next <= end; next++) {
      if (next == end || versions[next] != versions[start]) {
        runs.addRuns(
            Proto.RowVersions.Run.newBuilder()
                .setVersion(versions[start])
                .setRows(
                    Proto.RowVersions.Run.Rows.newBuilder()
                        .setRange(
                            Proto.RowVersions.Run.Rows.Range.newBuilder()
                                .setStart((long) start - first)
                                .setEnd((long) next - first))));
        start = next;
      }
    }
    return runs.build().toByteArray();
  }
}
