package io.lanceidx.spark.catalog;

import io.lanceidx.core.change.Committer;
import io.lanceidx.core.change.ReplaceRows;
import io.lanceidx.core.change.Rivals;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.compat.QuerySnapshots;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.write.FragmentsWrite;
import io.lanceidx.spark.write.RowChange;
import io.lanceidx.spark.write.RowWrites;
import io.lanceidx.spark.write.StreamBatchWrite;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TruncatableTable;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/** A Lance table as a statement names it: one that can also be changed and indexed. */
public class WritableTable extends LanceTable
    implements SupportsWrite, TruncatableTable, SupportsRowLevelOperations, IndexStatements {
  /**
   * The last is that of {@code MERGE WITH SCHEMA EVOLUTION}, which Spark has from version 4.1 on.
   */
  private static final Set<TableCapability> CAPABILITIES =
      Arrays.stream(TableCapability.values())
          .filter(
              known ->
                  known
                      .name()
                      .matches(
                          "BATCH_READ|BATCH_WRITE|STREAMING_WRITE|TRUNCATE|OVERWRITE_BY_FILTER|OVERWRITE_DYNAMIC|AUTOMATIC_SCHEMA_EVOLUTION"))
          .collect(Collectors.toUnmodifiableSet());

  public WritableTable(Options options) {
    super(LanceTable.open(options));
  }

  @Override
  public Set<TableCapability> capabilities() {
    return CAPABILITIES;
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new Insertion(info, WritableTable::appending);
  }

  /**
   * Only the optimizer rule can tell a MERGE that just inserts from another query of the table.
   * Without it, none may land beside other writers' rows.
   */
  private static FragmentsWrite appending(RowWrites writes, StructType given) {
    return QuerySnapshots.readWithoutRules(writes.base().location())
        .map(read -> writes.on(read.table()).addingMissing(given, Rivals.ALL))
        .orElseGet(() -> writes.appending(given));
  }

  /** For a statement with these options, on the latest version. */
  public final RowWrites writes(Map<String, String> ofStatement) {
    Options all = options().withThoseOfChange(ofStatement);
    return new RowWrites(all, latestToChange(all));
  }

  private final class Insertion implements SupportsOverwriteV2, SupportsDynamicOverwrite {
    private final LogicalWriteInfo info;
    private final BiFunction<RowWrites, StructType, FragmentsWrite> write;

    Insertion(LogicalWriteInfo info, BiFunction<RowWrites, StructType, FragmentsWrite> write) {
      this.info = info;
      this.write = write;
    }

    @Override
    public WriteBuilder truncate() {
      return new Insertion(info, RowWrites::overwriting);
    }

    /** The optimizer rule takes each condition before Spark would offer it here. */
    @Override
    public WriteBuilder overwrite(Predicate[] condition) {
      throw new UnsupportedOperationException(
          "To replace a part of a Lance table, set spark.sql.extensions=io.lanceidx.spark.LanceIdxExtensions, or use the option 'replaceWhere'.");
    }

    /**
     * Spark's dynamic mode plans a plain INSERT OVERWRITE like this. It replaces the partitions
     * that get rows, and a Lance table is one partition.
     */
    @Override
    public WriteBuilder overwriteDynamicPartitions() {
      if (!SQLConf.get()
          .getConfString("spark.sql.sources.partitionOverwriteMode")
          .equalsIgnoreCase("dynamic")) {
        throw noPartitions(name());
      }
      return new Insertion(info, RowWrites::overwritingUnlessEmpty);
    }

    @Override
    public Write build() {
      return new StreamBatchWrite(
          write.apply(writes(info.options()), info.schema()), info.queryId(), () -> {});
    }
  }

  /** The refusal of {@code overwritePartitions()}. */
  public static UnsupportedOperationException noPartitions(String table) {
    return new UnsupportedOperationException(
        "Lance table %s has no partitions, so overwritePartitions() would replace all of its rows. To replace some, give overwrite(...) their condition. To replace all, use INSERT OVERWRITE."
            .formatted(table));
  }

  @Override
  public boolean truncateTable() {
    Committer.commit(
        Engine.ofJvm(), new ReplaceRows(latestToChange(options()), StagedFragments.NONE));
    return true;
  }

  @Override
  public RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
    Options all = writes(info.options()).options();
    return () -> RowChange.of(info.command(), all, read(info.options()));
  }

  final TableVersion latestToChange(Options options) {
    TableLocation location = options.locationToChange();
    if (!followsLatest()) {
      throw new IllegalArgumentException(
          "Only the latest version of Lance table %s can be changed. Unset spark.lance_idx.version and spark.lance_idx.tag."
              .formatted(location));
    }
    return Engine.ofJvm().snapshots().latest(location).table();
  }
}
