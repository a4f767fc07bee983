package io.lanceidx.spark.upkeep;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.indexing.IndexBuilder;
import io.lanceidx.core.indexing.IndexExtender;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.verify.Proofs;
import io.lanceidx.spark.options.WriteOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Brings every index up to the latest version. New rows get a segment of their own. Lance's way, to
 * merge them into the old postings, is what makes indexes stale, so it is used only for the types
 * that are not built here.
 */
public final class RefreshIndexes {
  private final Upkeep upkeep;
  private final Snapshot snapshot;
  private final boolean olderWriter;
  private final Predicate<IndexSegment> listsDeletedRows;
  private final List<IndexBuild> builds = new ArrayList<>();
  private final List<TableIndex> toExtend = new ArrayList<>();

  /** By the indexes' names. */
  private final Map<String, Action> actions = new HashMap<>();

  private record Action(String taken, @Nullable String reason) {}

  private RefreshIndexes(
      Upkeep upkeep, Snapshot snapshot, Predicate<IndexSegment> listsDeletedRows) {
    this.listsDeletedRows = listsDeletedRows;
    this.upkeep = upkeep;
    this.snapshot = snapshot;
    this.olderWriter = upkeep.hasOlderWriter(snapshot);
  }

  public static Dataset<Row> run(Upkeep upkeep) {
    return upkeep.building(
        snapshot -> new RefreshIndexes(upkeep, snapshot, segment -> false).run());
  }

  /** It also builds each segment again that may list a deleted row. */
  static Dataset<Row> purging(Upkeep upkeep) {
    return upkeep.building(
        snapshot ->
            new RefreshIndexes(
                    upkeep,
                    snapshot,
                    segment -> !Proofs.listsOnlyLiveRows(upkeep.engine(), snapshot, segment))
                .run());
  }

  private Dataset<Row> run() {
    Map<TableIndex, Optional<IndexBuilder>> builders = new LinkedHashMap<>();
    TableIndex.of(snapshot).forEach(index -> builders.put(index, builderOf(index)));
    SegmentFlaws flaws =
        SegmentFlaws.of(
            upkeep,
            snapshot,
            builders.entrySet().stream()
                .filter(
                    entry ->
                        entry
                            .getValue()
                            .filter(builder -> !isRebuiltAnyway(entry.getKey(), builder))
                            .isPresent())
                .map(Map.Entry::getKey)
                .toList());
    builders.forEach(
        (index, builder) ->
            builder.ifPresentOrElse(known -> plan(index, known, flaws), () -> leaveToLance(index)));
    IndexBuild.runAll(upkeep, snapshot, builds);
    IndexExtension.run(upkeep, snapshot, toExtend)
        .forEach((name, why) -> actions.put(name, new Action("skipped", why)));
    proveZoneMaps();
    Report report = Report.ofIndexes("action STRING, reason STRING");
    for (TableIndex index : builders.keySet()) {
      Action action = requireNonNull(actions.get(index.name()));
      report.add(index.name(), index.columnName(), index.type(), action.taken(), action.reason());
    }
    return report.in(upkeep.spark());
  }

  /** Lance extends a zone map by a merge, so it is compared afterwards. */
  private void proveZoneMaps() {
    if (snapshot.segments().stream().anyMatch(IndexSegment::prunesScans)) {
      Snapshot now = upkeep.latest();
      SegmentCheck.whereUnproven(
          upkeep, now, now.segments().stream().filter(IndexSegment::prunesScans).toList());
    }
  }

  private Optional<IndexBuilder> builderOf(TableIndex index) {
    return index
        .kind()
        .filter(kind -> index.isKnownToLance())
        .flatMap(
            kind ->
                index
                    .column()
                    .map(column -> new IndexBuilder(index.name(), column, kind, olderWriter)))
        .filter(
            builder ->
                IndexBuilder.kindsFor(upkeep.engine(), snapshot.table(), builder.column())
                    .refusal()
                    .isEmpty());
  }

  private boolean isRebuiltAnyway(TableIndex index, IndexBuilder builder) {
    return !builder.buildsInParts(snapshot.fragments()) && index.uncoveredRows() > 0;
  }

  private void plan(TableIndex index, IndexBuilder builder, SegmentFlaws flaws) {
    Function<IndexSegment, Optional<String>> flawOf =
        segment ->
            flaws
                .of(segment)
                .or(
                    () ->
                        Optional.of("it may have listed deleted rows")
                            .filter(why -> listsDeletedRows.test(segment)));
    Optional<String> flaw =
        index.segments().stream()
            .flatMap(segment -> flawOf.apply(segment).stream())
            .findFirst()
            .or(
                () ->
                    Optional.of(
                            "an older Lance, which writes to the table, needs it in one segment")
                        .filter(why -> olderWriter && index.segments().size() > 1));
    if (flaw.isEmpty() && index.uncoveredRows() == 0) {
      add(index, "unchanged", null);
      return;
    }
    boolean inParts = builder.buildsInParts(snapshot.fragments()) && !flaws.mayListOldValues(index);
    List<IndexSegment> sound =
        index.segments().stream()
            .filter(
                segment ->
                    inParts && flawOf.apply(segment).isEmpty() && flaws.canBeExtended(segment))
            .toList();
    List<IndexSegment> kept =
        SegmentMerges.keptOf(
            snapshot, sound, WriteOptions.of(upkeep.options()).mostRowsPerSegment());
    builds.add(
        new IndexBuild(
            builder,
            kept,
            index.segments().stream().filter(segment -> !kept.contains(segment)).toList()));
    add(
        index,
        flaw.isPresent() || kept.isEmpty() ? "rebuilt" : "extended",
        flaw.orElse(gapIn(index)));
  }

  private void leaveToLance(TableIndex index) {
    if (index.uncoveredRows() == 0) {
      add(index, "unchanged", null);
    } else if (!index.isKnownToLance()) {
      add(index, "skipped", "a newer Lance wrote it; refresh it with that tool");
    } else if (IndexExtender.extendingIsUnsafe(snapshot)) {
      add(
          index,
          "skipped",
          "extending it could leave it stale; rebuild it with the tool that made it");
    } else {
      toExtend.add(index);
      add(index, "extended", gapIn(index));
    }
  }

  private static String gapIn(TableIndex index) {
    return index.uncoveredRows() + " rows were not covered";
  }

  private void add(TableIndex index, String action, @Nullable String reason) {
    actions.put(index.name(), new Action(action, reason));
  }
}
