package io.lanceidx.spark.upkeep;

import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.Receipt;
import io.lanceidx.core.index.Index;
import io.lanceidx.core.index.KeyCount;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** One row an index: what it is, what it covers, and whether queries can use it. */
public final class DescribeIndexes {

  /** What the footers say. {@code bytes} and {@code keys} are null where they can't be had. */
  private record Outline(
      TableIndex index, @Nullable Long bytes, @Nullable Long keys, @Nullable String problem) {
    @Nullable String hint() {
      IndexKind kind = index.kind().filter(IndexKind::holdsValues).orElse(null);
      long rows = index.snapshot().liveRows() - index.uncoveredRows();
      if (keys == null || kind == null || rows == 0 || KindChoice.bestFor(keys, rows) == kind) {
        return null;
      }
      return kind == IndexKind.BTREE
          ? "with so few keys, a bitmap is smaller and counts faster; create_index makes one"
          : "with so many keys, a btree is smaller; create_index makes one";
    }

    /** Queries check a small index before they use it, so a description does too. */
    boolean isChecked() {
      return problem == null
          && bytes != null
          && CostModel.isAlwaysChecked(bytes)
          && index.kind().filter(IndexKind::holdsValues).isPresent();
    }
  }

  private DescribeIndexes() {}

  public static Dataset<Row> run(Upkeep upkeep) {
    SparkSession spark = upkeep.spark();
    Snapshot snapshot = upkeep.latest();
    List<Outline> outlines =
        TableIndex.of(snapshot).stream().map(index -> outline(upkeep.engine(), index)).toList();
    Map<UUID, Findings> findings =
        SegmentCheck.againstThemselves(
            upkeep,
            snapshot,
            outlines.stream()
                .filter(Outline::isChecked)
                .flatMap(outline -> outline.index().segments().stream())
                .toList());
    Report report =
        Report.ofIndexes(
            "size_bytes BIGINT, keys BIGINT, coverage DOUBLE, usable BOOLEAN, reason STRING, segments INT, hint STRING");
    for (Outline outline : outlines) {
      TableIndex index = outline.index();
      Findings found = index.findingsIn(findings);
      String problem = found.problem().orElse(outline.problem());
      report.add(
          index.name(),
          index.columnName(),
          index.type(),
          outline.bytes(),
          outline.keys(),
          index.coverage(),
          problem == null,
          problem,
          index.segments().size(),
          problem == null && index.isUnproven(upkeep.engine())
              ? "queries must compare it with its column; verify_indexes does that once for all"
              : outline.hint());
    }
    return report.in(spark);
  }

  private static Outline outline(Engine engine, TableIndex index) {
    TableLocation table = index.snapshot().table().location();
    Optional<Long> onDisk = recordedBytes(table, index);
    if (index.refusal().isPresent()) {
      boolean prunes = index.segments().stream().allMatch(IndexSegment::prunesScans);
      return new Outline(index, onDisk.orElse(null), null, prunes ? null : index.refusal().get());
    }
    long bytes;
    long keys;
    try {
      List<Index> opened =
          index.segments().stream()
              .map(
                  segment ->
                      Index.open(
                          engine,
                          table,
                          segment.binding().toOptional().orElseThrow(),
                          new ReadMetrics()))
              .toList();
      bytes = opened.stream().mapToLong(Index::bytes).sum();
      keys = KeyCount.of(opened, index.snapshot().liveRows() - index.uncoveredRows());
    } catch (UnusableFileException problem) {
      Findings found = Findings.of(problem, index.name(), index.snapshot().table());
      return new Outline(index, onDisk.orElse(null), null, found.problem().orElseThrow());
    }
    String problem = index.coverage() == 0 ? "it covers no rows; call refresh_indexes" : null;
    return new Outline(index, onDisk.orElse(bytes), keys, problem);
  }

  /** From the manifest or, for an index from before Lance 7, from a listing where that is cheap. */
  private static Optional<Long> recordedBytes(TableLocation table, TableIndex index) {
    return index.segments().stream()
        .flatMap(
            segment ->
                segment.recordedBytes().isPresent()
                    ? segment.recordedBytes().stream().boxed()
                    : fileSizes(table, segment))
        .reduce(Long::sum);
  }

  private static Stream<Long> fileSizes(TableLocation table, IndexSegment segment) {
    String folder = IndexSegment.folderOf(segment.uuid());
    return TableFiles.of(table).stream()
        .flatMap(
            files ->
                files.listIfCheap(folder).map(TableFiles.Listing::names).orElse(List.of()).stream()
                    .filter(name -> !name.equals(Receipt.FILE))
                    .map(name -> files.size(folder + "/" + name)));
  }
}
