package io.lanceidx.spark.read;

import io.lanceidx.core.lance.manifest.Snapshots;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.convert.TableColumns;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.ReadOptions;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A Lance table as a DataFrame or a view holds it. Unless a version was asked for, each query reads
 * the one that is the latest when it is planned.
 */
public final class LanceTable implements SupportsRead, SupportsMetadataColumns {
  private record Metadata(String name, String comment) implements MetadataColumn {
    @Override
    public DataType dataType() {
      return DataTypes.LongType;
    }

    @Override
    public boolean isNullable() {
      return false;
    }
  }

  private final StructType schema;
  private final Options options;
  private final TableLocation location;
  private final VersionSelector selector;
  private final @Nullable TableVersion pinned;
  private final List<Filter> filters;

  private LanceTable(
      StructType schema,
      Options options,
      TableLocation location,
      VersionSelector selector,
      @Nullable TableVersion pinned,
      List<Filter> filters) {
    ReadOptions.of(options); // A bad value is reported at load().
    this.schema = schema;
    this.options = options;
    this.location = location;
    this.selector = selector;
    this.pinned = pinned;
    this.filters = filters;
  }

  public static LanceTable open(Options options) {
    return open(options, options.selector());
  }

  public static LanceTable open(Options options, VersionSelector selector) {
    TableLocation location = options.location();
    TableVersion table = Snapshots.load(location, selector).table();
    return new LanceTable(
        SparkTypes.of(table.schema()),
        options,
        location,
        selector,
        selector.follows() ? null : table,
        List.of());
  }

  /** Opens nothing unless a version is asked for, so the table need not exist yet. */
  public static LanceTable withSchema(StructType schema, Options options) {
    TableLocation location = options.location();
    VersionSelector selector = options.selector();
    TableVersion pinned = selector.follows() ? null : Snapshots.load(location, selector).table();
    // Whatever schema a user or a catalog gives, a Lance column may hold NULL.
    return new LanceTable(schema.asNullable(), options, location, selector, pinned, List.of());
  }

  /** The rows of this table on which the filter is true. */
  public LanceTable where(Filter filter) {
    return new LanceTable(schema, options, location, selector, pinned, List.of(filter));
  }

  /** What the query that is being planned reads. */
  public TableRead read(CaseInsensitiveStringMap scanOptions) {
    Options merged = options.with(scanOptions);
    Snapshot snapshot;
    if (options.isMovedBy(scanOptions)) {
      snapshot = Snapshots.load(location, merged.selector());
    } else {
      snapshot =
          pinned == null
              ? QueryScope.current().latest(location, selector)
              : Snapshots.reload(pinned);
    }
    return new TableRead(
        snapshot, new TableColumns(schema, snapshot.table()), ReadOptions.of(merged), filters);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap scanOptions) {
    return new LanceScanBuilder(read(scanOptions), QueryScope.current().notesOn(this));
  }

  @Override
  public String name() {
    return location.uri();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 requires it.
  public StructType schema() {
    return schema;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return new MetadataColumn[] {
      new Metadata(Column.ROW_ID.root(), "Lance's row id"),
      new Metadata(Column.ROW_ADDRESS.root(), "fragment id << 32 | offset in the fragment")
    };
  }

  @Override
  public String toString() {
    return "LanceTable(" + location + ")";
  }
}
