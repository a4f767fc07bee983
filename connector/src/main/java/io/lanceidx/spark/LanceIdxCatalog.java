package io.lanceidx.spark;

import io.lanceidx.core.lance.manifest.SnapshotLoader;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.read.LanceTable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The catalog behind {@code `lance-idx`.`/path/t.lance`}, in which a table's name is its path. Its
 * own settings, {@code spark.sql.catalog.<name>.<option>}, are options for each of its tables.
 */
public class LanceIdxCatalog implements TableCatalog {
  private String name = LanceIdxDataSource.NAME;
  private Map<String, String> options = Map.of();

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    this.name = name;
    this.options = options;
  }

  @Override
  public String name() {
    return name;
  }

  /** The catalog's own settings. */
  protected final Map<String, String> options() {
    return options;
  }

  @Override
  public Table loadTable(Identifier table) {
    return LanceTable.open(optionsOf(table));
  }

  /** {@code VERSION AS OF}: a number, or the name of a tag. */
  @Override
  public Table loadTable(Identifier table, String version) {
    String option = version.matches("-?\\d+") ? Options.VERSION : Options.TAG;
    return LanceTable.open(optionsOf(table).with(Map.of(option, version)));
  }

  /** {@code TIMESTAMP AS OF}. */
  @Override
  public Table loadTable(Identifier table, long micros) {
    // Lance records nanoseconds, and a version's own time in microseconds must find it.
    Instant time = Instant.EPOCH.plus(micros, ChronoUnit.MICROS).plusNanos(999);
    return LanceTable.open(optionsOf(table).asOf(time));
  }

  @Override
  public boolean tableExists(Identifier table) {
    return SnapshotLoader.exists(optionsOf(table).location());
  }

  private Options optionsOf(Identifier table) {
    if (table.namespace().length > 0) {
      throw new IllegalArgumentException(
          "A Lance table is named by its path in backticks, as in `%s`.`/data/t.lance`, not %s."
              .formatted(name, table));
    }
    return Options.of(options).with(Map.of(Options.PATH, table.name()));
  }

  @Override
  public Identifier[] listTables(String[] namespace) {
    return new Identifier[0];
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 requires this form.
  public Table createTable(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> properties) {
    throw onlyReads("CREATE TABLE");
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) {
    throw onlyReads("ALTER TABLE");
  }

  @Override
  public boolean dropTable(Identifier table) {
    throw onlyReads("DROP TABLE");
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw onlyReads("RENAME");
  }

  private UnsupportedOperationException onlyReads(String statement) {
    return new UnsupportedOperationException(
        "Catalog %s does not support %s. Write a table with df.write.format(\"lance-idx\").save(path)."
            .formatted(name, statement));
  }
}
