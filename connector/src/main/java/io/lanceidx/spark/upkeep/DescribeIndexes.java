package io.lanceidx.spark.upkeep;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.index.Index;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    /** Queries check a small index before they use it, so a description does too. */
    boolean isChecked() {
      return problem == null
          && bytes != null
          && CostModel.isAlwaysChecked(bytes)
          && index.kind().filter(IndexKind::holdsValues).isPresent();
    }
  }

  private DescribeIndexes() {}

  public static Dataset<Row> run(SparkSession spark, Snapshot snapshot) {
    List<Outline> outlines =
        TableIndex.of(snapshot).stream().map(DescribeIndexes::outline).toList();
    Map<String, Findings> findings =
        SegmentCheck.run(
            spark,
            "Describe the indexes of " + snapshot.table(),
            outlines.stream().filter(Outline::isChecked).map(Outline::index).toList(),
            SegmentCheck::againstItself);
    Report report =
        Report.ofIndexes(
            "size_bytes BIGINT, keys BIGINT, coverage DOUBLE, usable BOOLEAN, reason STRING");
    for (Outline outline : outlines) {
      TableIndex index = outline.index();
      Findings found = findings.getOrDefault(index.name(), Findings.NONE);
      String problem = found.problem().orElse(outline.problem());
      report.add(
          index.name(),
          index.columnName(),
          index.type(),
          outline.bytes(),
          outline.keys(),
          index.coverage(),
          problem == null,
          problem);
    }
    return report.in(spark);
  }

  private static Outline outline(TableIndex index) {
    TableLocation table = index.snapshot().table().location();
    Optional<Long> onDisk = recordedBytes(table, index);
    if (index.refusal().isPresent()) {
      boolean prunes = index.segments().stream().allMatch(IndexSegment::prunesScans);
      return new Outline(index, onDisk.orElse(null), null, prunes ? null : index.refusal().get());
    }
    long bytes = 0;
    long keys = 0;
    try {
      for (IndexSegment segment : index.segments()) {
        IndexBinding binding = segment.binding().toOptional().orElseThrow();
        Index opened = Index.open(table, binding, IndexCache.shared(), new ReadMetrics());
        bytes += opened.bytes();
        keys += opened.keyCount();
      }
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
    String folder = "_indices/" + segment.uuid();
    return TableFiles.of(table).stream()
        .flatMap(
            files ->
                files.listIfCheap(folder).orElse(List.of()).stream()
                    .map(name -> files.size(folder + "/" + name)));
  }
}
