package io.lanceidx.spark.read;

import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.Estimate;
import io.lanceidx.core.cost.JoinCosts;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.cost.SmallWork;
import io.lanceidx.core.cost.TaskCosts;
import io.lanceidx.core.plan.Planner;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.FilterSimplifier;
import io.lanceidx.core.query.Reuse;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.spark.convert.Predicates;
import io.lanceidx.spark.convert.SparkTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.Partition;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.connector.read.colstats.ColumnStatistics;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A columnar scan of the rows that a filter selects. */
public final class RowScan extends LanceScan implements SupportsRuntimeV2Filtering, DriverScan {
  /** Each distinct count reads an index's footer, which a wide SELECT * should not wait for. */
  private static final int MOST_COLUMNS_COUNTED = 32;

  private final TableRead read;
  private final RowQuery query;
  private final List<String> refusals;
  private @Nullable Statistics statistics;

  /**
   * The keys of a join, from {@link #filter} until the same thread asks for the partitions. One
   * scan can stand at two places in a plan, and the keys hold for only one of them.
   */
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<@Nullable Filter> narrowed = new ThreadLocal<>();

  RowScan(TableRead read, RowQuery query, List<String> refusals) {
    super(read, read.planner().plan(query));
    this.read = read;
    this.query = query;
    this.refusals = refusals;
  }

  public RowQuery query() {
    return query;
  }

  public TableRead read() {
    return read;
  }

  /** Spark finds these by name in any letter case, and fails on one that two columns share. */
  @Override
  public NamedReference[] filterAttributes() {
    return query.columns().stream()
        .filter(
            column ->
                query.isUnlimited()
                    && column.type().isOrdered()
                    && !hasKeys(column)
                    && read.columns().loaded().getFieldIndex(column.root()).isDefined())
        .filter(
            column ->
                query.columns().stream()
                        .filter(other -> other.root().equalsIgnoreCase(column.root()))
                        .count()
                    == 1)
        .map(RowScan::referenceTo)
        .toArray(NamedReference[]::new);
  }

  @Override
  boolean usesCache() {
    return super.usesCache() || query.reuse() == Reuse.LIKELY;
  }

  private boolean hasKeys(Column column) {
    return Stream.ofNullable(query.filter())
        .flatMap(filter -> filter.conjuncts().stream())
        .anyMatch(
            test ->
                (test instanceof ValueTest.In || test instanceof ValueTest.AmongKeys)
                    && test.columns().contains(column));
  }

  /** Spark still joins the rows, so any of these filters may be ignored. */
  @Override
  public void filter(Predicate[] predicates) {
    List<Filter> conjuncts = new ArrayList<>();
    for (Predicate keys : predicates) {
      if (keys.children().length <= JoinCosts.MOST_RUNTIME_KEYS + 1) {
        new Predicates(read.columns()).translate(keys).toOptional().ifPresent(conjuncts::add);
      }
    }
    if (!conjuncts.isEmpty()) {
      Stream.ofNullable(query.filter()).forEach(conjuncts::add);
      narrowed.set(FilterSimplifier.where(conjuncts).orElseThrow());
    }
  }

  @Override
  public InputPartition[] planInputPartitions() {
    Filter filter = narrowed.get();
    narrowed.remove();
    return filter == null
        ? super.planInputPartitions()
        : partitionsOf(read.planner().plan(query.where(filter)), filter);
  }

  private static NamedReference referenceTo(Column column) {
    return Expressions.column("`" + column.root().replace("`", "``") + "`");
  }

  @Override
  public StructType readSchema() {
    return schemaOf(query.columns());
  }

  static StructType schemaOf(List<Column> columns) {
    return DataTypes.createStructType(
        columns.stream()
            .map(column -> SparkTypes.field(new ColumnType.Field(column.root(), column.type())))
            .toList());
  }

  @Override
  public RowReader.Factory createReaderFactory() {
    return new RowReader.Factory(read.snapshot().table(), query, read.options());
  }

  /** The first rows of an order are few, and those below a join have been counted. */
  @Override
  public Optional<SmallWork> smallWork() {
    if (!read.allowsDriver(query.filter())) {
      return Optional.empty();
    }
    if (query.top() != null) {
      return Optional.of(new SmallWork(plan.work(), query.top().rows()))
          .filter(any -> plan.fitsDriver(read.engine().cache()));
    }
    if (read.joined() == null
        || !query.columns().stream()
            .allMatch(
                column ->
                    CostModel.isShort(column.type(), read.snapshot().table().bytesPerRow()))) {
      return Optional.empty();
    }
    Estimate columns = read.planner().fromStorage(query.columns());
    Estimate work = plan.work().plus(new Estimate(columns.coldNanos(), 0, columns.cachedBytes()));
    return Optional.of(work)
        .filter(all -> TaskCosts.fitsDriver(all, MemoryBudget.of(read.engine().cache())))
        .map(all -> new SmallWork(all, (double) read.mostRows()).mapped(query.columns().size()));
  }

  @Override
  public ReadMetrics readHere(Runnable checkCancelled, Consumer<InternalRow> sink) {
    Partition all = new Partition(plan.fragments().toList(), List.of(), null);
    try (RowReader reader = createReaderFactory().open(all, checkCancelled)) {
      while (reader.next()) {
        reader.get().rowIterator().forEachRemaining(sink);
      }
      return reader.context.metrics();
    }
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  List<String> pushed() {
    List<String> entries = new ArrayList<>(List.of(filterEntry(query.filter())));
    if (query.limit() != RowQuery.NO_LIMIT) {
      entries.add("PushedLimit: " + query.limit());
    }
    if (query.top() != null) {
      entries.add("PushedTopN: " + query.top());
    }
    if (!query.columns().isEmpty()) {
      entries.add(
          "Reads: %d column%s of the selected rows from the data files"
              .formatted(query.columns().size(), query.columns().size() == 1 ? "" : "s"));
    }
    return entries;
  }

  @Override
  List<String> refusals() {
    return refusals;
  }

  /** Below a join the rows are counted, so that Spark broadcasts what is small. */
  @Override
  public Statistics estimateStatistics() {
    if (statistics == null) {
      long rowBytes = Math.max(1, read.snapshot().table().storedRowBytes(query.columns()));
      statistics =
          new ScanStatistics(
              read.mostRows(),
              rowBytes,
              SQLConf.get().cboEnabled() || SQLConf.get().planStatsEnabled()
                  ? distinctCounts()
                  : Map.of());
    }
    return statistics;
  }

  private Map<NamedReference, ColumnStatistics> distinctCounts() {
    Map<NamedReference, ColumnStatistics> counts = new HashMap<>();
    if (query.columns().size() > MOST_COLUMNS_COUNTED) {
      return counts;
    }
    Planner planner = read.planner();
    for (Column column : query.columns()) {
      OptionalLong distinct = planner.distinctValues(column);
      if (distinct.isPresent()) {
        counts.put(referenceTo(column), new ScanStatistics.Distinct(distinct));
      }
    }
    return counts;
  }
}
