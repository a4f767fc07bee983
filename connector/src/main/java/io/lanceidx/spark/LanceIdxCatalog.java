package io.lanceidx.spark;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.spark.catalog.AlterTable;
import io.lanceidx.spark.catalog.ListedNames;
import io.lanceidx.spark.catalog.NamedTable;
import io.lanceidx.spark.catalog.NamespaceCatalog;
import io.lanceidx.spark.catalog.PathNames;
import io.lanceidx.spark.catalog.PendingTable;
import io.lanceidx.spark.catalog.StreamSink;
import io.lanceidx.spark.catalog.TableNames;
import io.lanceidx.spark.catalog.TablePlace;
import io.lanceidx.spark.compat.StreamStart;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.TableProperties;
import io.lanceidx.spark.write.NewTables;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * A Spark catalog of Lance tables. With the setting {@code spark.sql.catalog.<name>.root}, they are
 * the tables of that folder, and with {@code impl} and {@code uri} those of a catalog service.
 * Without either, a table's name is its path, as in {@code `lance-idx`.`/path/t.lance`}. The
 * catalog's other settings are options for each of its tables. On Spark 4 it also has the
 * procedures.
 */
@SuppressWarnings("deprecation") // Spark 3.5 requires the forms that take a StructType.
public class LanceIdxCatalog extends NamespaceCatalog implements StagingTableCatalog, Procedures {
  /** The tables that streams are about to load, having just asked for them to be made. */
  private final Map<Identifier, StreamSink> awaited = new ConcurrentHashMap<>();

  @Override
  public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
    List<String> tables =
        names() instanceof ListedNames listed ? listed.tables(namespace) : List.of();
    return tables.stream().map(table -> Identifier.of(namespace, table)).toArray(Identifier[]::new);
  }

  @Override
  public boolean tableExists(Identifier table) {
    return names().find(table).isPresent();
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    Table sink =
        awaited.containsKey(table) && StreamStart.isCaller() ? awaited.remove(table) : null;
    return sink == null ? new NamedTable(optionsOf(table)) : sink;
  }

  /** {@code VERSION AS OF}: a number, or the name of a tag. */
  @Override
  public Table loadTable(Identifier table, String version) throws NoSuchTableException {
    String option = version.matches("-?\\d+") ? Options.VERSION : Options.TAG;
    return new NamedTable(optionsOf(table).with(Map.of(option, version)));
  }

  /** {@code TIMESTAMP AS OF}. */
  @Override
  public Table loadTable(Identifier table, long micros) throws NoSuchTableException {
    // Lance records nanoseconds, and a version's own time in microseconds must find it.
    return new NamedTable(
        optionsOf(table).asOf(Instant.EPOCH.plus(micros, ChronoUnit.MICROS).plusNanos(999)));
  }

  /** A path is opened unseen, since that gives the better error. */
  private Options optionsOf(Identifier table) throws NoSuchTableException {
    return names() instanceof PathNames paths
        ? paths.reserve(table)
        : names().find(table).orElseThrow(() -> new NoSuchTableException(table));
  }

  @Override
  public Table createTable(
      Identifier table, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    if (StreamStart.isCaller()) {
      requirePossible(partitions, properties);
      StreamSink sink = sinkOf(table, columns);
      awaited.put(table, sink);
      return sink;
    }
    PendingTable created = stageCreate(table, columns, partitions, properties);
    try {
      if (!created.commit()) {
        throw new TableAlreadyExistsException(table);
      }
    } catch (RuntimeException failure) {
      created.abortStagedChanges();
      throw failure;
    }
    return new NamedTable(names().find(table).orElseThrow(created::dropped));
  }

  private StreamSink sinkOf(Identifier table, StructType columns) {
    return new StreamSink(
        name() + "." + table,
        columns,
        () -> TablePlace.present(names(), table),
        options -> {
          try {
            return TablePlace.of(names(), table)
                .pending(columns, TableProperties.asOptions(options), PendingTable.IfPresent.FAIL);
          } catch (NoSuchNamespaceException missing) {
            throw new LanceIdxException(
                "Can't make the stream's table %s.".formatted(table), missing);
          }
        });
  }

  @Override
  public PendingTable stageCreate(
      Identifier table, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchNamespaceException {
    // Spark has just looked. Whether another writer has come since shows at the commit.
    requirePossible(partitions, properties);
    return TablePlace.of(names(), table).pending(columns, properties, PendingTable.IfPresent.FAIL);
  }

  @Override
  public StagedTable stageReplace(
      Identifier table, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchTableException, NoSuchNamespaceException {
    if (!tableExists(table)) {
      throw new NoSuchTableException(table);
    }
    return stageCreateOrReplace(table, columns, partitions, properties);
  }

  @Override
  public StagedTable stageCreateOrReplace(
      Identifier table, StructType columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchNamespaceException {
    requirePossible(partitions, properties);
    return TablePlace.of(names(), table)
        .pending(columns, properties, PendingTable.IfPresent.REPLACE);
  }

  private void requirePossible(Transform[] partitions, Map<String, String> properties) {
    NewTables.requireUnpartitioned(partitions);
    if (properties.containsKey(TableCatalog.PROP_LOCATION)) {
      throw new UnsupportedOperationException(
          "In catalog %s, a table's name says where it lies. Leave out LOCATION."
              .formatted(name()));
    }
    // A DataFrame writer that names no format passes the session's default.
    String source = properties.getOrDefault(TableCatalog.PROP_PROVIDER, Options.SOURCE);
    if (!source.toLowerCase(Locale.ROOT).contains("lance")
        && !source.equals(SQLConf.get().defaultDataSourceName())) {
      throw new UnsupportedOperationException(
          "Catalog %s holds only Lance tables. Leave out USING %s.".formatted(name(), source));
    }
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) throws NoSuchTableException {
    if (changes.length > 0) {
      AlterTable.run(new NamedTable(optionsOf(table)), List.of(changes));
    }
    return loadTable(table);
  }

  /** Deletes the table's files, so a catalog of paths refuses it. */
  @Override
  public boolean dropTable(Identifier table) {
    return names().listFor("DROP TABLE").drop(table);
  }

  @Override
  public boolean purgeTable(Identifier table) {
    return dropTable(table);
  }

  @Override
  public void renameTable(Identifier from, Identifier to)
      throws NoSuchTableException, TableAlreadyExistsException {
    names().listFor("RENAME TO").rename(from, to);
  }

  /** Internal: what the procedures work on. */
  @Override
  public final TableNames tableNames() {
    return names();
  }
}
