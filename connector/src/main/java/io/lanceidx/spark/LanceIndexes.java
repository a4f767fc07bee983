package io.lanceidx.spark;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.spark.analysis.Statements;
import io.lanceidx.spark.analysis.TableLookup;
import io.lanceidx.spark.catalog.AlterTable;
import io.lanceidx.spark.catalog.TableNames;
import io.lanceidx.spark.catalog.WritableTable;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.upkeep.Compact;
import io.lanceidx.spark.upkeep.CreateIndex;
import io.lanceidx.spark.upkeep.DescribeIndexes;
import io.lanceidx.spark.upkeep.DropIndex;
import io.lanceidx.spark.upkeep.ExpireVersions;
import io.lanceidx.spark.upkeep.History;
import io.lanceidx.spark.upkeep.RefreshIndexes;
import io.lanceidx.spark.upkeep.Upkeep;
import io.lanceidx.spark.upkeep.VerifyIndexes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Looks after Lance tables: their rows, indexes, fragments and versions. A table is given by its
 * path, or by a name that Spark knows it by. Each call works on its latest version, is done when it
 * returns, and reports in a small DataFrame.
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

  /** With options, which override the session's. */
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
   * @param column or several, with commas between them
   * @param type {@code bitmap}, {@code btree} or {@code label_list}; null to have one chosen
   */
  public Dataset<Row> createIndex(String table, String column, @Nullable String type) {
    requireNonNull(column, "Name the column to index.");
    return at(table, upkeep -> CreateIndex.run(upkeep, column, type));
  }

  /** Covers the rows that indexes lack, and rebuilds those that are stale or damaged. */
  public Dataset<Row> refreshIndexes(String table) {
    return at(table, RefreshIndexes::run);
  }

  public Dataset<Row> dropIndex(String table, String name) {
    return at(table, upkeep -> DropIndex.run(upkeep, name));
  }

  /** One row an index: its size, what it covers and whether it is used. Reads no column. */
  public Dataset<Row> describeIndexes(String table) {
    return at(table, DescribeIndexes::run);
  }

  /** One row an index, from a full check of its postings against the stored column. */
  public Dataset<Row> verifyIndexes(String table) {
    return at(table, VerifyIndexes::run);
  }

  /** Merges small fragments, rewrites those with many deleted rows, and refreshes the indexes. */
  public Dataset<Row> compact(String table) {
    return at(table, Compact::run);
  }

  /**
   * The same. With {@code purge}, it also rewrites every fragment and index segment that holds a
   * deleted value, so that none is left once the old versions have expired. The result names
   * whatever still may.
   */
  public Dataset<Row> compact(String table, boolean purge) {
    return at(table, purge ? Compact::purging : Compact::run);
  }

  /**
   * As SQL's {@code UPDATE}. Returns the table's latest version, as {@link #history} lists it.
   *
   * @param values by column, a SQL expression of the row
   * @param condition a SQL expression; {@code "true"} for every row
   */
  public Dataset<Row> update(String table, Map<String, String> values, String condition) {
    return changing(table, options -> new Statements(spark, options).update(values, condition));
  }

  /**
   * As a {@code MERGE} that replaces each row whose keys one of these rows has, and inserts the
   * others. Returns the same.
   */
  public Dataset<Row> upsert(String table, Dataset<?> rows, List<String> keys) {
    return changing(table, options -> new Statements(spark, options).upsert(rows, keys));
  }

  /**
   * As {@code SET TBLPROPERTIES}. The table's comment is the property {@code comment}. Returns the
   * same.
   */
  public Dataset<Row> setProperty(String table, String name, String value) {
    return changing(
        table,
        options ->
            AlterTable.run(
                new WritableTable(options), List.of(TableChange.setProperty(name, value))));
  }

  public Dataset<Row> unsetProperty(String table, String name) {
    return changing(
        table,
        options ->
            AlterTable.run(new WritableTable(options), List.of(TableChange.removeProperty(name))));
  }

  /** One row a property: {@code name} and {@code value}. */
  public Dataset<Row> properties(String table) {
    return at(table, History::properties);
  }

  /** Makes a new version with the rows, columns, indexes and properties of an earlier one. */
  public Dataset<Row> restore(String table, long version) {
    return at(table, upkeep -> History.restore(upkeep, new VersionSelector.Numbered(version)));
  }

  public Dataset<Row> restore(String table, String tag) {
    return at(table, upkeep -> History.restore(upkeep, new VersionSelector.Tagged(tag)));
  }

  /**
   * One row a version, oldest first: {@code version}, {@code timestamp}, {@code rows} and {@code
   * operation}.
   */
  public Dataset<Row> history(String table) {
    return at(table, History::versions);
  }

  /**
   * Removes the versions that are over a week old, except the latest and the tagged ones, and frees
   * their files.
   */
  public Dataset<Row> expireVersions(String table) {
    return expireVersions(table, null);
  }

  /** The same for the versions before a time; null for a week ago. */
  public Dataset<Row> expireVersions(String table, @Nullable Instant olderThan) {
    return at(table, upkeep -> ExpireVersions.run(upkeep, olderThan));
  }

  /** One row a tag: {@code name}, {@code version} and {@code branch}. */
  public Dataset<Row> listTags(String table) {
    return at(table, History::tags);
  }

  /** Names the latest version. A tagged version does not expire. */
  public Dataset<Row> createTag(String table, String name) {
    return at(table, upkeep -> History.createTag(upkeep, name, null));
  }

  public Dataset<Row> createTag(String table, String name, long version) {
    return at(table, upkeep -> History.createTag(upkeep, name, version));
  }

  public Dataset<Row> dropTag(String table, String name) {
    return at(table, upkeep -> History.dropTag(upkeep, name));
  }

  private Dataset<Row> changing(String table, Consumer<Options> change) {
    return at(
        table,
        upkeep -> {
          change.accept(upkeep.options());
          return History.latest(upkeep);
        });
  }

  /** Settings are read from the thread's active session, which need not be ours. */
  private Dataset<Row> at(String table, Function<Upkeep, Dataset<Row>> operation) {
    requireNonNull(table, "Give the path or the name of a Lance table.");
    Option<SparkSession> outer = SparkSession.getActiveSession();
    SparkSession.setActiveSession(spark);
    try {
      return operation.apply(new Upkeep(spark, optionsOf(table)));
    } finally {
      if (outer.isDefined()) {
        SparkSession.setActiveSession(outer.get());
      } else {
        SparkSession.clearActiveSession();
      }
    }
  }

  private Options optionsOf(String table) {
    Optional<LanceTable> named =
        TableNames.isPath(table) ? Optional.empty() : TableLookup.find(spark, table);
    return named
        .map(found -> found.options().with(options).at(found.name()))
        .orElseGet(() -> Options.of(options).at(table));
  }
}
