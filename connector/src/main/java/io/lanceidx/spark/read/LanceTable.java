package io.lanceidx.spark.read;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.engine.Snapshots;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.spark.compat.QuerySnapshots;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.convert.TableColumns;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.ReadOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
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
 *
 * <p>The optimizer rule tells the scan what it has decided by putting a copy of the table in the
 * plan.
 */
public class LanceTable implements SupportsRead, SupportsMetadataColumns {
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

  /**
   * What {@code load()} has settled. {@code pinned} is null where the selector follows the latest
   * version. {@code commit} is the number and the time of the version that the schema came from, if
   * it came from one.
   */
  private record Loaded(
      StructType schema,
      Options options,
      TableLocation location,
      VersionSelector selector,
      @Nullable TableVersion pinned,
      String commit,
      Map<String, String> properties) {
    Loaded {
      ReadOptions.of(options); // A bad value is reported at load().
    }
  }

  private final Loaded loaded;
  private final List<Filter> filters;
  private final @Nullable Outcome<AggregatePushdown> aggregate;

  /** What it reads in any query, once {@link #settled} has said so. */
  private final @Nullable Snapshot settled;

  private final @Nullable JoinedRows joined;

  private LanceTable(Loaded loaded) {
    this(loaded, List.of(), null, null, null);
  }

  private LanceTable(
      Loaded loaded,
      List<Filter> filters,
      @Nullable Outcome<AggregatePushdown> aggregate,
      @Nullable Snapshot settled,
      @Nullable JoinedRows joined) {
    this.joined = joined;
    this.settled = settled;
    this.loaded = loaded;
    this.filters = filters;
    this.aggregate = aggregate;
  }

  protected LanceTable(LanceTable table) {
    this(table.loaded, table.filters, table.aggregate, null, null);
  }

  public static LanceTable open(Options options) {
    VersionSelector selector = options.selector();
    TableLocation location = options.location();
    Snapshot snapshot = Engine.ofJvm().snapshots().load(location, selector);
    TableVersion table = snapshot.table();
    List<String> unmerged =
        snapshot.unmerged().stream()
            .map(generation -> generation.rows().table().toString())
            .toList();
    return new LanceTable(
        new Loaded(
            SparkTypes.of(table.schema()),
            options,
            location,
            selector,
            VersionSelector.follows(selector) ? null : table,
            table.version() + " " + table.committedAt() + unmerged,
            snapshot.properties()));
  }

  /** Opens nothing unless a version is asked for, so the table need not exist yet. */
  public static LanceTable withSchema(StructType schema, Options options) {
    TableLocation location = options.location();
    VersionSelector selector = options.selector();
    TableVersion pinned =
        VersionSelector.follows(selector)
            ? null
            : Engine.ofJvm().snapshots().load(location, selector).table();
    // Whatever schema a user or a catalog gives, a Lance column may hold NULL.
    return new LanceTable(
        new Loaded(schema.asNullable(), options, location, selector, pinned, "", Map.of()));
  }

  /**
   * In place of a table of lance-spark. The session's settings have no say in what it reads, or
   * with which credentials.
   */
  public static LanceTable standingIn(
      StructType schema, TableLocation location, VersionSelector selector) {
    Options options = Options.of(Map.of(Options.PATH, location.uri(), Options.STANDS_IN, "true"));
    return new LanceTable(
        new Loaded(schema.asNullable(), options, location, selector, null, "", Map.of()));
  }

  /** Those that it was loaded with, its path among them. */
  public final Options options() {
    return loaded.options();
  }

  /** As the table had them when it was loaded. */
  protected final Map<String, String> storedProperties() {
    return loaded.properties();
  }

  protected final boolean followsLatest() {
    return loaded.selector() instanceof VersionSelector.Latest;
  }

  /** Whether both were loaded from the same version of the same table, in the same way. */
  protected final boolean wasLoadedLike(LanceTable other) {
    return loaded.equals(other.loaded);
  }

  /** The rows of this table on which the filter is true. */
  public LanceTable where(Filter filter) {
    return new LanceTable(loaded, List.of(filter), aggregate, settled, joined);
  }

  /** This table as one version has it, whatever happens until the query is planned. */
  public LanceTable keepingTo(Snapshot version) {
    return new LanceTable(loaded, filters, aggregate, version, joined);
  }

  /** This table as a scan that Spark has built reads it, for the rule to look at again. */
  public LanceTable takenBack(RowScan scan) {
    return new LanceTable(
        loaded, Stream.ofNullable(scan.query().filter()).toList(), aggregate, settled, null);
  }

  /** This table below a join. It keeps to the version in which its rows were counted. */
  public LanceTable joining(Snapshot counted, List<Filter> conjuncts, JoinedRows rows) {
    return new LanceTable(loaded, conjuncts, aggregate, counted, rows);
  }

  /** Whether the rule has already dealt with the joins above it. */
  public boolean isJoined() {
    return joined != null;
  }

  /** This table under an aggregate that its scan answers. */
  public LanceTable answering(AggregatePushdown pushdown) {
    return new LanceTable(
        loaded,
        Stream.ofNullable(pushdown.query().filter()).toList(),
        Outcome.accepted(pushdown),
        settled,
        null);
  }

  /** This table under an aggregate that is left to Spark, for a reason that EXPLAIN shows. */
  public LanceTable leavingAggregate(String reason) {
    return new LanceTable(loaded, filters, Outcome.declined(reason), settled, joined);
  }

  /** This table for a plan that is optimized later, and must read what the present query does. */
  public LanceTable settled(CaseInsensitiveStringMap scanOptions, String reason) {
    return aggregate instanceof Outcome.Accepted<AggregatePushdown>
        ? this
        : new LanceTable(
            loaded,
            filters,
            aggregate == null ? Outcome.declined(reason) : aggregate,
            read(scanOptions).snapshot(),
            joined);
  }

  /** The aggregate that its scan answers, if it answers one. */
  public Optional<AggregatePushdown> pushdown() {
    return Optional.ofNullable(aggregate).flatMap(Outcome::toOptional);
  }

  public LanceTable undecided() {
    return new LanceTable(loaded, filters, null, settled, joined);
  }

  /** Why an aggregate above it is left to Spark, if one is. */
  public Optional<String> refusal() {
    return Optional.ofNullable(aggregate).flatMap(Outcome::refusal);
  }

  /** Whether the rule has already dealt with an aggregate above it. */
  public boolean isDecided() {
    return aggregate != null;
  }

  /** What the query that is being planned reads. */
  public TableRead read(CaseInsensitiveStringMap scanOptions) {
    Options merged = loaded.options().with(scanOptions);
    boolean moved = loaded.options().isMovedBy(scanOptions);
    TableVersion pinned = loaded.pinned();
    Engine engine = Engine.ofJvm();
    Snapshots snapshots = engine.snapshots();
    Snapshot snapshot = settled;
    if (snapshot == null) {
      snapshot =
          pinned == null || moved
              ? QuerySnapshots.of(
                  snapshots, loaded.location(), moved ? merged.selector() : loaded.selector())
              : snapshots.of(snapshots.confirm(pinned.id()));
    }
    return new TableRead(
        engine,
        snapshot,
        new TableColumns(loaded.schema(), snapshot.table()),
        ReadOptions.of(merged),
        filters,
        joined);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap scanOptions) {
    TableRead read =
        aggregate instanceof Outcome.Accepted<AggregatePushdown> pushed
            ? pushed.value().read()
            : read(scanOptions);
    return new TableRead(
            read.engine(), read.snapshot(), read.columns(), read.options(), filters, joined)
        .newScanBuilder(aggregate);
  }

  @Override
  public String name() {
    return loaded.location().uri();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 requires it.
  public StructType schema() {
    return loaded.schema();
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
    return "LanceTable(" + loaded.location() + ")";
  }
}
