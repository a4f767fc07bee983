package io.lanceidx.spark;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.manifest.SnapshotLoader;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.upkeep.CreateIndex;
import io.lanceidx.spark.upkeep.DescribeIndexes;
import io.lanceidx.spark.upkeep.DropIndex;
import io.lanceidx.spark.upkeep.History;
import io.lanceidx.spark.upkeep.RefreshIndexes;
import io.lanceidx.spark.upkeep.VerifyIndexes;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Looks after the indexes of Lance tables, which are named by their paths. Each call works on the
 * table's latest version, is done when it returns, and reports in a small DataFrame.
 *
 * <pre>{@code
 * new LanceIndexes(spark).createIndex("/data/t.lance", "country").show();
 * }</pre>
 */
public final class LanceIndexes {
  private final SparkSession spark;
  private final Map<String, String> options;

  public LanceIndexes(SparkSession spark) {
    this(spark, Map.of());
  }

  /** With storage options, which override the session's. */
  public LanceIndexes(SparkSession spark, Map<String, String> options) {
    this.spark = spark;
    this.options = Map.copyOf(options);
  }

  /** Builds a bitmap, or a btree where the column has too many values, or a label list. */
  public Dataset<Row> createIndex(String table, String column) {
    return createIndex(table, column, null);
  }

  /**
   * Builds an index, in place of any of these three types that the column has.
   *
   * @param type {@code bitmap}, {@code btree} or {@code label_list}; null to have one chosen
   */
  public Dataset<Row> createIndex(String table, String column, @Nullable String type) {
    requireNonNull(column, "Name the column to index.");
    return changing(
        table, snapshot -> CreateIndex.run(rowsOf(table, snapshot), snapshot, column, type));
  }

  /** Covers the rows that indexes lack, and rebuilds those that are stale or damaged. */
  public Dataset<Row> refreshIndexes(String table) {
    return changing(table, snapshot -> RefreshIndexes.run(spark, snapshot));
  }

  public Dataset<Row> dropIndex(String table, String name) {
    return changing(table, snapshot -> DropIndex.run(spark, snapshot, name));
  }

  /** One row an index: its size, what it covers and whether it is used. Reads no column. */
  public Dataset<Row> describeIndexes(String table) {
    return onLatest(table, snapshot -> DescribeIndexes.run(spark, snapshot));
  }

  /** One row an index, from a full check of its postings against the stored column. */
  public Dataset<Row> verifyIndexes(String table) {
    return onLatest(table, snapshot -> VerifyIndexes.run(spark, snapshot));
  }

  /** One row a version, oldest first: {@code version}, {@code timestamp} and {@code rows}. */
  public Dataset<Row> history(String table) {
    return at(table, all -> History.run(spark, all.refusingTimeTravel().location()));
  }

  private Dataset<Row> rowsOf(String table, Snapshot snapshot) {
    return spark
        .read()
        .format(LanceIdxDataSource.class.getName())
        .options(options)
        .option(Options.VERSION, snapshot.table().version())
        .load(table);
  }

  private Dataset<Row> onLatest(String table, Function<Snapshot, Dataset<Row>> operation) {
    return at(table, all -> operation.apply(latest(all.refusingTimeTravel().location())));
  }

  private Dataset<Row> changing(String table, Function<Snapshot, Dataset<Row>> operation) {
    return at(table, all -> operation.apply(latest(all.locationToChange())));
  }

  /** A query can scan where the indexes can't be listed. Upkeep must not take that for "none". */
  private static Snapshot latest(TableLocation table) {
    Snapshot snapshot = SnapshotLoader.load(table, VersionSelector.LATEST);
    if (snapshot.failedRead().isPresent()) {
      throw new LanceIdxException(
          "Can't look after Lance table %s: %s.".formatted(table, snapshot.failedRead().get()));
    }
    return snapshot;
  }

  /** Settings are read from the thread's active session, which need not be ours. */
  private Dataset<Row> at(String table, Function<Options, Dataset<Row>> operation) {
    requireNonNull(table, "Name the Lance table by its path.");
    Option<SparkSession> outer = SparkSession.getActiveSession();
    SparkSession.setActiveSession(spark);
    try {
      return operation.apply(Options.of(options).with(Map.of(Options.PATH, table)));
    } finally {
      if (outer.isDefined()) {
        SparkSession.setActiveSession(outer.get());
      } else {
        SparkSession.clearActiveSession();
      }
    }
  }
}
