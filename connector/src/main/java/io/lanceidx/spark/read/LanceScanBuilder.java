package io.lanceidx.spark.read;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.query.Reuse;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.query.SortKey;
import io.lanceidx.core.query.TopRows;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.spark.convert.Predicates;
import io.lanceidx.spark.convert.SparkAggregates;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.NullOrdering;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownTopN;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Takes what Spark offers: predicates, then an aggregation, then a limit, an order or columns.
 * Spark offers no aggregation while it has a filter of its own to apply, so a filter that is taken
 * is taken for good, and every route applies it exactly.
 */
final class LanceScanBuilder
    implements SupportsPushDownV2Filters,
        SupportsPushDownAggregates,
        SupportsPushDownLimit,
        SupportsPushDownTopN,
        SupportsPushDownRequiredColumns {
  private final TableRead read;
  private final List<Predicate> pushed = new ArrayList<>();
  private final List<String> filterRefusals = new ArrayList<>();
  private final IdentityHashMap<Aggregation, Outcome<AggregatePushdown>> answers =
      new IdentityHashMap<>();
  private final @Nullable Outcome<AggregatePushdown> decided;
  private Optional<String> aggregateRefusal;
  private @Nullable Filter filter;
  private @Nullable AggregatePushdown aggregate;
  private @Nullable TopRows top;
  private StructType required;
  private long limit = RowQuery.NO_LIMIT;

  /**
   * {@code decided} is what the optimizer rule has decided for the aggregate above this scan, if it
   * has seen one.
   */
  LanceScanBuilder(TableRead read, @Nullable Outcome<AggregatePushdown> decided) {
    this.read = read;
    this.decided = decided;
    this.aggregateRefusal = decided == null ? Optional.empty() : decided.refusal();
    this.filter = read.filterWith(List.of());
    this.required = read.columns().loaded();
  }

  @Override
  public Predicate[] pushPredicates(Predicate[] predicates) {
    List<Filter> conjuncts = new ArrayList<>();
    List<Predicate> left = new ArrayList<>();
    for (Predicate predicate : predicates) {
      Outcome<Filter> conjunct =
          new Predicates(read.columns())
              .translate(predicate)
              .require(
                  taken ->
                      taken.columns().stream()
                          .allMatch(
                              column ->
                                  column.type().isOrdered()
                                      || (column.type() == ColumnType.Scalar.BLOB
                                          && column.path().size() == 1)),
                  "it tests a column that is not a scalar");
      conjunct.toOptional().ifPresent(conjuncts::add);
      conjunct.refusal().ifPresent(why -> filterRefusals.add("Spark applies a filter: " + why));
      (conjunct.refusal().isEmpty() ? pushed : left).add(predicate);
    }
    filter = read.filterWith(conjuncts);
    return read.joined() != null && read.joined().filterStays()
        ? predicates
        : left.toArray(Predicate[]::new);
  }

  @Override
  public Predicate[] pushedPredicates() {
    return pushed.toArray(Predicate[]::new);
  }

  @Override
  public boolean supportCompletePushDown(Aggregation aggregation) {
    return decide(aggregation).filter(AggregatePushdown::isFinal).isPresent();
  }

  @Override
  public boolean pushAggregation(Aggregation aggregation) {
    aggregate = decide(aggregation).orElse(null);
    return aggregate != null;
  }

  /** Spark asks twice about one aggregation, and must get one answer. */
  private Optional<AggregatePushdown> decide(Aggregation aggregation) {
    Outcome<AggregatePushdown> pushdown =
        answers.computeIfAbsent(
            aggregation,
            any -> SparkAggregates.ofOffer(aggregation, read.columns()).flatMap(this::answer));
    aggregateRefusal = aggregateRefusal.or(pushdown::refusal);
    return pushdown.toOptional();
  }

  private Outcome<AggregatePushdown> answer(Grouping offered) {
    if (decided == null) {
      return AggregatePushdown.unaided(read, filter, offered);
    }
    return decided.flatMap(
        pushdown ->
            pushdown
                .asOffered(filter, offered)
                .map(Outcome::accepted)
                .orElseGet(() -> AggregatePushdown.unaided(read, filter, offered)));
  }

  /** Each partition stops at the limit, and Spark still applies its own. */
  @Override
  public boolean pushLimit(int rows) {
    limit = top == null ? rows : limit;
    return aggregate == null;
  }

  /** Each partition gives the rows that can be among the first, and Spark still sorts them. */
  @Override
  public boolean pushTopN(SortOrder[] orders, int rows) {
    List<SortKey> keys =
        Arrays.stream(orders)
            .map(this::sortKeyOf)
            .takeWhile(Optional::isPresent)
            .map(Optional::orElseThrow)
            .toList();
    if (aggregate != null || keys.isEmpty() || rows < 1 || rows > CostModel.MOST_TOP_ROWS) {
      return false;
    }
    top =
        new TopRows(
            keys,
            keys.size() == orders.length ? TopRows.Ties.FREE : TopRows.Ties.BROKEN_LATER,
            rows);
    return true;
  }

  private Optional<SortKey> sortKeyOf(SortOrder order) {
    return read.columns()
        .of(order.expression())
        .toOptional()
        .filter(column -> column.type().isOrdered())
        .map(
            column ->
                new SortKey(
                    column,
                    order.direction() == SortDirection.ASCENDING
                        ? SortKey.Direction.ASC
                        : SortKey.Direction.DESC,
                    order.nullOrdering() == NullOrdering.NULLS_FIRST
                        ? SortKey.Nulls.FIRST
                        : SortKey.Nulls.LAST));
  }

  @Override
  public boolean isPartiallyPushed() {
    return true;
  }

  @Override
  public void pruneColumns(StructType columns) {
    required = columns;
  }

  @Override
  public Scan build() {
    if (aggregate != null) {
      return new AggregateScan(aggregate);
    }
    List<Column> columns =
        Arrays.stream(required.fieldNames()).map(read.columns()::toRead).toList();
    List<String> refusals = new ArrayList<>(filterRefusals);
    aggregateRefusal.ifPresent(why -> refusals.add("Spark aggregates the rows: " + why));
    // The columns of joins and aggregates come back in other queries. Those of an export or a
    // look-up seldom do.
    boolean analytic = read.joined() != null || decided != null;
    return new RowScan(
        read,
        new RowQuery(
            filter,
            columns,
            limit,
            top,
            analytic && read.planner().mayKeep(columns) ? Reuse.LIKELY : Reuse.UNLIKELY),
        refusals);
  }
}
