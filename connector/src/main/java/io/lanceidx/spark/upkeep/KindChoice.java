package io.lanceidx.spark.upkeep;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.Outcome;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.indexing.IndexBuilder;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/** The kind of index that a column gets, and why. */
record KindChoice(IndexKind kind, String reason) {
  /** Up to this many values, a bitmap is small however few the rows are. */
  private static final long FEW_VALUES = 1_000;

  /** With more values than this, postings are so sparse that a bitmap is larger than a btree. */
  private static final long MOST_BITMAP_VALUES = 100_000;

  private static final long FEWEST_ROWS_PER_VALUE = 10;

  /** For a scalar column. */
  static IndexKind bestFor(long values, long rows) {
    return values <= FEW_VALUES
            || (values <= MOST_BITMAP_VALUES && values * FEWEST_ROWS_PER_VALUE <= rows)
        ? IndexKind.BITMAP
        : IndexKind.BTREE;
  }

  /** One for each column. With no {@code type}, one query counts the values of them all. */
  static List<KindChoice> of(
      Upkeep upkeep, Snapshot snapshot, List<Column> columns, @Nullable String type) {
    List<List<IndexKind>> possible =
        columns.stream()
            .map(column -> possibleKinds(upkeep.engine(), snapshot.table(), column))
            .toList();
    List<Column> counted =
        IntStream.range(0, columns.size())
            .filter(at -> type == null && possible.get(at).size() > 1)
            .mapToObj(columns::get)
            .toList();
    Row counts =
        counted.isEmpty()
            ? RowFactory.create()
            : upkeep
                .rowsOf(snapshot)
                .selectExpr(
                    counted.stream()
                        .map(
                            column ->
                                "approx_count_distinct(%s)".formatted(ColumnNames.quoted(column)))
                        .toArray(String[]::new))
                .first();
    List<KindChoice> choices = new ArrayList<>();
    for (Column column : columns) {
      List<IndexKind> kinds = possible.get(choices.size());
      if (type != null) {
        choices.add(new KindChoice(parse(type, column, kinds), "it was asked for"));
      } else if (counted.contains(column)) {
        long rows = snapshot.liveRows();
        long values = Math.min(rows, counts.getLong(counted.indexOf(column)));
        choices.add(
            new KindChoice(
                bestFor(values, rows),
                "about %d distinct values in %d rows".formatted(values, rows)));
      } else {
        choices.add(new KindChoice(kinds.get(0), "no other type suits the column"));
      }
    }
    return choices;
  }

  private static List<IndexKind> possibleKinds(Engine engine, TableVersion table, Column column) {
    Outcome<List<IndexKind>> kinds = IndexBuilder.kindsFor(engine, table, column);
    return kinds
        .toOptional()
        .orElseThrow(
            () ->
                new LanceIdxException(
                    "Column %s of Lance table %s can't be indexed: %s."
                        .formatted(column, table.location(), kinds.refusal().orElseThrow())));
  }

  private static IndexKind parse(String type, Column column, List<IndexKind> possible) {
    return possible.stream()
        .filter(kind -> kind.toString().equalsIgnoreCase(type.trim()))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "The type of an index on column %s must be one of %s, not '%s'. Vector and full-text indexes are built with a Lance tool."
                        .formatted(column, possible, type)));
  }
}
