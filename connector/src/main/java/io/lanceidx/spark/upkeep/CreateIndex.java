package io.lanceidx.spark.upkeep;

import io.lanceidx.core.indexing.IndexBuilder;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.IndexSegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Builds indexes from their columns. A null {@code type} has one chosen. */
public final class CreateIndex {
  private CreateIndex() {}

  /**
   * Gives each of the columns an index, in place of any bitmap, btree or label list that it has.
   */
  public static Dataset<Row> run(Upkeep upkeep, String columnNames, @Nullable String type) {
    return upkeep.building(
        snapshot -> {
          List<Column> columns =
              ColumnNames.resolveAll(upkeep.spark(), snapshot.table(), columnNames);
          List<KindChoice> choices = KindChoice.of(upkeep, snapshot, columns, type);
          List<TableIndex> indexes = TableIndex.of(snapshot);
          Set<String> taken =
              indexes.stream().map(TableIndex::name).collect(Collectors.toCollection(HashSet::new));
          Report report = Report.ofIndexes("action STRING, reason STRING");
          List<IndexBuild> builds = new ArrayList<>();
          boolean olderWriter = upkeep.hasOlderWriter(snapshot);
          for (Column column : columns) {
            KindChoice choice = choices.get(builds.size());
            List<IndexSegment> replaced =
                indexes.stream()
                    .filter(
                        index -> index.column().equals(Optional.of(column)) && isReplaceable(index))
                    .flatMap(index -> index.segments().stream())
                    .toList();
            String name = replaced.isEmpty() ? takeName(column, taken) : replaced.get(0).name();
            builds.add(
                new IndexBuild(
                    new IndexBuilder(name, column, choice.kind(), olderWriter),
                    List.of(),
                    replaced));
            report.add(
                name,
                column.toString(),
                choice.kind().toString(),
                replaced.isEmpty() ? "created" : "rebuilt",
                choice.reason());
          }
          IndexBuild.runAll(upkeep, snapshot, builds);
          return report.in(upkeep.spark());
        });
  }

  /** Adds an index beside all others. False, with nothing changed, if one has its name. */
  public static boolean named(
      Upkeep upkeep, String name, List<String> path, @Nullable String type) {
    if (name.startsWith("__lance_")) {
      throw new IllegalArgumentException(
          "Lance keeps index names that start with __lance_ for itself. Choose another.");
    }
    return upkeep.building(
        snapshot -> {
          if (snapshot.segments().stream().anyMatch(segment -> segment.name().equals(name))) {
            return false;
          }
          Column column =
              snapshot
                  .table()
                  .column(path)
                  .orElseGet(
                      () ->
                          ColumnNames.resolve(
                              upkeep.spark(), snapshot.table(), String.join(".", path)));
          IndexKind kind = KindChoice.of(upkeep, snapshot, List.of(column), type).get(0).kind();
          IndexBuild.runAll(
              upkeep,
              snapshot,
              List.of(
                  new IndexBuild(
                      new IndexBuilder(name, column, kind, upkeep.hasOlderWriter(snapshot)),
                      List.of(),
                      List.of())));
          return true;
        });
  }

  /** Lance tells the type of an old index from its files, and can't when they are damaged. */
  private static boolean isReplaceable(TableIndex index) {
    return index.kind().isPresent() || Set.of("scalar", "unknown").contains(index.type());
  }

  /** Lance's own default, unless another index has it. */
  private static String takeName(Column column, Set<String> taken) {
    String usual = String.join(".", column.path()) + "_idx";
    String name = usual;
    for (int number = 2; !taken.add(name); number++) {
      name = usual + "_" + number;
    }
    return name;
  }
}
