package io.lanceidx.core.lance.write;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.lance.arrow.HalfFloats;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.ColumnType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.compaction.CompactionOptions;
import org.lance.compaction.CompactionTask;
import org.lance.compaction.TaskData;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** Some fragments whose live rows are to be written anew, together. */
public record FragmentMerge(List<Fragment> sources, int mostRows) implements Serializable {
  /**
   * A fragment is rewritten by itself once more than one row in this many is deleted, as in Lance.
   */
  private static final int SHARE_DELETED = 10;

  /**
   * Merges fragments of under half the wanted size, so that a row is rewritten only a few times.
   */
  public static List<FragmentMerge> plan(Snapshot snapshot, int mostRows) {
    // Stable row ids keep an index valid, but only if each segment covers all of a merge or none of
    // it.
    List<IndexSegment> borders = snapshot.table().stableRowIds() ? snapshot.segments() : List.of();
    Map<List<Boolean>, List<Fragment>> open = new LinkedHashMap<>();
    List<List<Fragment>> groups = new ArrayList<>();
    Map<List<Boolean>, Long> rows = new HashMap<>();
    for (Fragment fragment : snapshot.fragments()) {
      if (2L * fragment.liveRows() < mostRows || hasManyDeleted(fragment)) {
        List<Boolean> coverage = borders.stream().map(segment -> segment.covers(fragment)).toList();
        if (rows.merge(coverage, (long) fragment.liveRows(), Long::sum) > mostRows
            || !open.containsKey(coverage)) {
          List<Fragment> group = new ArrayList<>();
          groups.add(group);
          open.put(coverage, group);
          rows.put(coverage, (long) fragment.liveRows());
        }
        requireNonNull(open.get(coverage)).add(fragment);
      }
    }
    return groups.stream()
        .filter(group -> group.size() > 1 || hasManyDeleted(group.get(0)))
        .map(group -> new FragmentMerge(List.copyOf(group), mostRows))
        .toList();
  }

  private static boolean hasManyDeleted(Fragment fragment) {
    return (long) (fragment.physicalRows() - fragment.liveRows()) * SHARE_DELETED
        > fragment.physicalRows();
  }

  /** Throws before any work is done if the table's rows can't be rewritten safely. */
  public static void requirePossible(Snapshot snapshot) {
    TableVersion table = snapshot.table();
    table
        .spoiledColumns()
        .keySet()
        .forEach(name -> table.requireReadable(table.column(List.of(name)).orElseThrow()));
    for (IndexSegment segment : snapshot.segments()) {
      if (table.stableRowIds() && holdsAddresses(segment)) {
        throw CommitGuard.refusal(
            table.location(),
            "with stable row ids, Lance would leave index '%s' pointing at the rows' old places. Drop it, compact, and build it again"
                .formatted(segment.name()));
      }
    }
    try (Dataset dataset = Datasets.open(table)) {
      if (!CommitGuard.requireChangeable(table.location(), dataset).keepsNullStructs()) {
        requireStoredStructs(table, CommitGuard.manifestOf(table.location(), dataset));
      }
      if (hasListsAtRisk(table, dataset) && !canBeCopied(table, dataset.getSchema())) {
        throw CommitGuard.refusal(
            table.location(),
            "in this file format, its arrays and maps can't be rewritten safely beside stable row ids, blobs, dictionary-encoded columns or, on Spark 3.5, float16. Compact it with the tool that made it");
      }
    }
  }

  /** A column that was added later has no file in the older fragments, and is NULL there. */
  private static void requireStoredStructs(TableVersion table, ManifestFile manifest) {
    for (Proto.SchemaField field : manifest.fields()) {
      if (field.getParentId() < 0 && field.getType().equals("struct")) {
        Set<Integer> ids = manifest.idsWithin(field.getId());
        if (manifest.fragments().keySet().stream()
            .anyMatch(id -> manifest.filesHolding(id, ids).isEmpty())) {
          throw CommitGuard.refusal(
              table.location(),
              "column '%s' is NULL in the rows from before it was added, and this file format can't store a NULL struct. Use CREATE OR REPLACE TABLE ... AS SELECT"
                  .formatted(field.getName()));
        }
      }
    }
  }

  private static boolean holdsAddresses(IndexSegment segment) {
    return segment.type().matches("zonemap|bloom_?filter")
        || segment
            .binding()
            .toOptional()
            .filter(read -> read.rowIds() != IndexBinding.RowIds.STABLE)
            .isPresent();
  }

  private static boolean canBeCopied(TableVersion table, Schema stored) {
    return !table.stableRowIds()
        && stored.getFields().stream().allMatch(HalfFloats::canWrite)
        && table.schema().fields().stream()
            .allMatch(
                field ->
                    field.type() != ColumnType.Scalar.BLOB
                        && StoredForms.unwritable(
                                stored, new Column(List.of(field.name()), field.type()))
                            .isEmpty());
  }

  private static boolean hasListsAtRisk(TableVersion table, Dataset dataset) {
    return !ListHazards.columnsAtRisk(
            dataset.getSchema(), CommitGuard.requireChangeable(table.location(), dataset))
        .isEmpty();
  }

  public long liveRows() {
    return sources.stream().mapToLong(Fragment::liveRows).sum();
  }

  /** Writes the new fragments, and commits nothing. */
  public StagedFragments write(TableVersion table, Runnable checkCancelled) {
    try (Dataset dataset = Datasets.open(table)) {
      StagedFragments staged =
          Datasets.call(
              "Can't compact Lance table " + table.location(),
              table.location(),
              () ->
                  hasListsAtRisk(table, dataset)
                      ? copy(dataset, WriteTarget.appendingTo(table), checkCancelled)
                      : rewriteInLance(dataset));
      long written = staged.fragments().stream().mapToLong(FragmentMetadata::getPhysicalRows).sum();
      if (written != liveRows()) {
        throw CommitGuard.refusal(
            table.location(),
            "Lance rewrote %d rows in place of %d. Nothing was committed"
                .formatted(written, liveRows()));
      }
      return staged;
    }
  }

  List<FragmentMetadata> sourcesIn(Dataset dataset) {
    return sources.stream().map(fragment -> dataset.getFragment(fragment.id()).metadata()).toList();
  }

  private StagedFragments rewriteInLance(Dataset dataset) {
    CompactionOptions options =
        CompactionOptions.builder().withTargetRowsPerFragment(mostRows).build();
    return new StagedFragments(
        new CompactionTask(new TaskData(sourcesIn(dataset)), dataset.version(), options)
            .execute(dataset)
            .getNewFragments());
  }

  /** Lance's own rewrite has the faults that {@link FragmentWriter} guards against. */
  private StagedFragments copy(Dataset dataset, WriteTarget target, Runnable checkCancelled)
      throws Exception {
    ScanOptions rows =
        new ScanOptions.Builder()
            .fragmentIds(sources.stream().map(Fragment::id).toList())
            .batchSize(target.mostRowsPerBatch())
            .build();
    StagedFragments staged;
    try (LanceScanner scanner = dataset.newScan(rows);
        ArrowReader batches = HalfFloats.enable(scanner.scanBatches());
        FragmentWriter writer = new FragmentWriter(target, mostRows)) {
      while (batches.loadNextBatch()) {
        checkCancelled.run();
        writer.write(batches.getVectorSchemaRoot());
      }
      staged = writer.finish();
    }
    if (staged.spoiledColumns().isEmpty()) {
      return staged;
    }
    staged.discard(target.location());
    return copy(dataset, target.withNextLayouts(staged.spoiledColumns()), checkCancelled);
  }
}
