package io.lanceidx.spark.catalog;

import io.lanceidx.core.change.AppendRows;
import io.lanceidx.core.change.Change;
import io.lanceidx.core.change.Committer;
import io.lanceidx.core.change.ReplaceRows;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.upkeep.CreateIndex;
import io.lanceidx.spark.upkeep.DropIndex;
import io.lanceidx.spark.upkeep.Upkeep;
import io.lanceidx.spark.write.FragmentsWrite;
import io.lanceidx.spark.write.RowDeletion;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.IndexAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchIndexException;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TruncatableTable;
import org.apache.spark.sql.connector.catalog.index.SupportsIndex;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * A Lance table as a statement names it: one that can also be written, deleted from and indexed.
 */
public class WritableTable extends LanceTable
    implements SupportsWrite, TruncatableTable, SupportsRowLevelOperations, SupportsIndex {
  public WritableTable(Options options) {
    super(LanceTable.open(options));
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(
        TableCapability.BATCH_READ,
        TableCapability.BATCH_WRITE,
        TableCapability.TRUNCATE,
        TableCapability.OVERWRITE_DYNAMIC);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new Insertion(
        options().withThoseOfChange(info.options()),
        info.schema(),
        SaveMode.Append,
        AppendRows::new);
  }

  private final class Insertion implements SupportsTruncate, SupportsDynamicOverwrite {
    private final Options options;
    private final StructType given;
    private final SaveMode mode;
    private final BiFunction<TableVersion, StagedFragments, Change> change;

    Insertion(
        Options options,
        StructType given,
        SaveMode mode,
        BiFunction<TableVersion, StagedFragments, Change> change) {
      this.options = options;
      this.given = given;
      this.mode = mode;
      this.change = change;
    }

    @Override
    public WriteBuilder truncate() {
      return new Insertion(options, given, SaveMode.Overwrite, ReplaceRows::new);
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
      return new Insertion(
          options,
          given,
          SaveMode.Overwrite,
          (base, rows) ->
              rows.size() > 0 ? new ReplaceRows(base, rows) : new AppendRows(base, rows));
    }

    @Override
    public Write build() {
      TableVersion base = latestToChange(options.requiringSaveMode(mode));
      Engine engine = Engine.ofJvm();
      return new FragmentsWrite(
          AppendRows.targetIn(engine, base),
          given,
          options,
          rows -> Committer.commit(engine, change.apply(base, rows)));
    }
  }

  /** The refusal of {@code overwritePartitions()}. */
  public static UnsupportedOperationException noPartitions(String table) {
    return new UnsupportedOperationException(
        "Lance table %s has no partitions, so overwritePartitions() would replace all of its rows. To replace some, DELETE them and append the new ones. To replace all, use INSERT OVERWRITE."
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
    if (info.command() != RowLevelOperation.Command.DELETE) {
      throw new UnsupportedOperationException(
          "lance-idx does not run %s. Change the rows of %s with a Lance tool, such as pylance or LanceDB. Or rewrite all rows in one step, with INSERT OVERWRITE and a SELECT from the table itself."
              .formatted(info.command(), name()));
    }
    latestToChange(options().withThoseOfChange(info.options()));
    return () -> new RowDeletion(read(info.options()));
  }

  @Override
  public void createIndex(
      String name,
      NamedReference[] columns,
      Map<NamedReference, Map<String, String>> columnOptions,
      Map<String, String> properties)
      throws IndexAlreadyExistsException {
    if (columns.length != 1) {
      throw new UnsupportedOperationException(
          "A Lance index is on one column. Create one for each; a query combines them.");
    }
    Map<String, String> settings = new HashMap<>(properties);
    String type = settings.remove(PROP_TYPE);
    if (!CreateIndex.named(
        new Upkeep(SparkSession.active(), options().withThoseOfChange(settings)),
        name,
        List.of(columns[0].fieldNames()),
        type)) {
      throw new IndexAlreadyExistsException(name, name(), Option.empty());
    }
  }

  @Override
  public void dropIndex(String name) throws NoSuchIndexException {
    if (!indexExists(name)) {
      throw new NoSuchIndexException(name, name(), Option.empty());
    }
    DropIndex.run(new Upkeep(SparkSession.active(), options()), name);
  }

  @Override
  public boolean indexExists(String name) {
    return Arrays.stream(listIndexes()).anyMatch(index -> index.indexName().equals(name));
  }

  @Override
  public org.apache.spark.sql.connector.catalog.index.TableIndex[] listIndexes() {
    return new Upkeep(SparkSession.active(), options())
        .latest().segments().stream()
            .collect(
                Collectors.toMap(
                    IndexSegment::name, segment -> segment, (first, later) -> first, TreeMap::new))
            .values()
            .stream()
            .map(
                index ->
                    new org.apache.spark.sql.connector.catalog.index.TableIndex(
                        index.name(),
                        index.type(),
                        index.column().stream()
                            .map(column -> Expressions.column(column.toString()))
                            .toArray(NamedReference[]::new),
                        Map.of(),
                        new Properties()))
            .toArray(org.apache.spark.sql.connector.catalog.index.TableIndex[]::new);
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
