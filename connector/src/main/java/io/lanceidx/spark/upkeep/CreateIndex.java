package io.lanceidx.spark.upkeep;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.Outcome;
import io.lanceidx.core.lance.write.IndexChanges;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Builds an index on a column, in place of any bitmap, btree or label list that it has. */
public final class CreateIndex {
  /** Up to this many values, a bitmap is small however few the rows are. */
  private static final long FEW_VALUES = 1_000;

  /** With more values than this, postings are so sparse that a bitmap is larger than a btree. */
  private static final long MOST_BITMAP_VALUES = 100_000;

  private static final long FEWEST_ROWS_PER_VALUE = 10;

  private record Choice(IndexKind kind, String reason) {}

  private CreateIndex() {}

  /**
   * Reports the index that it built.
   *
   * @param rows the snapshot's rows, in which the column's values are counted
   * @param type null to choose one
   */
  public static Dataset<Row> run(
      Dataset<Row> rows, Snapshot snapshot, String columnName, @Nullable String type) {
    SparkSession spark = rows.sparkSession();
    TableLocation table = snapshot.table().location();
    Column column = ColumnNames.resolve(spark, snapshot.table(), columnName);
    List<IndexKind> possible = possibleKinds(snapshot.table(), column);
    Choice choice =
        type == null
            ? choose(rows, snapshot.liveRows(), column, possible)
            : new Choice(parse(type, column, possible), "it was asked for");

    List<TableIndex> indexes = TableIndex.of(snapshot);
    List<String> replaced =
        indexes.stream()
            .filter(index -> index.column().equals(Optional.of(column)) && isReplaceable(index))
            .map(TableIndex::name)
            .toList();
    String name = replaced.isEmpty() ? freeName(column, indexes) : replaced.get(0);
    IndexBuild.run(spark, table, List.of(new IndexBuild(name, column, choice.kind())));
    replaced.stream().skip(1).forEach(other -> IndexChanges.drop(table, other));
    return Report.ofIndexes("action STRING, reason STRING")
        .add(
            name,
            column.toString(),
            choice.kind().toString(),
            replaced.isEmpty() ? "created" : "rebuilt",
            choice.reason())
        .in(spark);
  }

  private static List<IndexKind> possibleKinds(TableVersion table, Column column) {
    Outcome<List<IndexKind>> kinds = IndexChanges.kindsFor(table, column);
    return kinds
        .toOptional()
        .orElseThrow(
            () ->
                new LanceIdxException(
                    "Column %s of Lance table %s can't be indexed: %s."
                        .formatted(column, table.location(), kinds.refusal().orElseThrow())));
  }

  /** Lance tells the type of an old index from its files, and can't when they are damaged. */
  private static boolean isReplaceable(TableIndex index) {
    return index.kind().isPresent() || Set.of("scalar", "unknown").contains(index.type());
  }

  private static Choice choose(
      Dataset<Row> rows, long rowCount, Column column, List<IndexKind> possible) {
    if (possible.size() == 1) {
      return new Choice(possible.get(0), "no other type suits the column");
    }
    long values =
        rows.selectExpr("approx_count_distinct(%s)".formatted(ColumnNames.quoted(column)))
            .first()
            .getLong(0);
    boolean few =
        values <= FEW_VALUES
            || (values <= MOST_BITMAP_VALUES && values * FEWEST_ROWS_PER_VALUE <= rowCount);
    return new Choice(
        few ? IndexKind.BITMAP : IndexKind.BTREE,
        "about %d distinct values in %d rows".formatted(Math.min(values, rowCount), rowCount));
  }

  private static IndexKind parse(String type, Column column, List<IndexKind> possible) {
    return possible.stream()
        .filter(kind -> kind.toString().equalsIgnoreCase(type.trim()))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "The type of an index on column %s must be one of %s, not '%s'."
                        .formatted(column, possible, type)));
  }

  /** Lance's own default, unless another index has it. */
  private static String freeName(Column column, List<TableIndex> indexes) {
    List<String> taken = indexes.stream().map(TableIndex::name).toList();
    String usual = String.join(".", column.path()) + "_idx";
    String name = usual;
    for (int number = 2; taken.contains(name); number++) {
      name = usual + "_" + number;
    }
    return name;
  }
}
