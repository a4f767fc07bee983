package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.plan.AggregateRequest;
import io.lanceidx.core.plan.PushdownMode;
import io.lanceidx.core.plan.Strategy;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.read.AggregatePushdown;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.TableRead;
import io.lanceidx.spark.translate.BucketFinder;
import io.lanceidx.spark.translate.Conditions;
import io.lanceidx.spark.translate.KeyFinder;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * A Lance table as the source of weighted rows. This is where a query is planned, once, and where
 * its form is chosen:
 *
 * <ol>
 *   <li>A bare row count is a constant from the manifest.
 *   <li>What Spark's V2 API can express stays an aggregate on the table. The plan is put in the
 *       table, where the scan builder finds it when Spark offers that aggregate.
 *   <li>Everything else reads the table's {@link ValueCounts}.
 * </ol>
 */
record WeightedScan(DataSourceV2Relation relation, LanceTable table) implements WeightedRelation {

  @Override
  public Stream<WeightedRelation> inputs() {
    return Stream.empty();
  }

  @Override
  public TableRead largestTable() {
    return table.read(relation.options());
  }

  @Override
  public Outcome<WeightedRows> rowsFor(Demand demand) {
    TableRead read = largestTable();
    if (read.whyNothingIsPushed().isPresent()) {
      return Outcome.declined(read.whyNothingIsPushed().get());
    }
    Conditions conditions = new Conditions(relation, read.columns());
    return ScanInputs.of(demand, conditions)
        .flatMap(
            inputs ->
                inputs.left().isEmpty()
                    ? rowsFor(demand, read, conditions, inputs)
                    : ResidualFilter.of(this, demand.withConjuncts(inputs.taken()), inputs.left()));
  }

  private Outcome<WeightedRows> rowsFor(
      Demand demand, TableRead read, Conditions conditions, ScanInputs inputs) {
    Filter filter = read.filterWith(inputs.conjuncts());
    Optional<Grouping> plain =
        inputs.hasLateParts() || !demand.additions().isEmpty()
            ? Optional.empty()
            : plainGrouping(demand, conditions);
    if (filter == null && plain.filter(grouping -> isRowCount(grouping, read)).isPresent()) {
      return Outcome.accepted(rowCount(read, demand));
    }
    BucketFinder buckets =
        new BucketFinder(conditions, column -> read.planner().hasFewKeys(column));
    return ValueCounts.of(
            new KeyFinder(conditions, buckets, demand.given(), inputs.added(), read.planner()),
            demand)
        .flatMap(counts -> plan(read, inputs, counts, plain, demand));
  }

  /** The demand as plain columns and the engine's own aggregates, if it is nothing more. */
  private static Optional<Grouping> plainGrouping(Demand demand, Conditions conditions) {
    List<GroupKey> keys =
        demand.groups().stream()
            .flatMap(group -> conditions.columnOf(group).stream())
            .filter(column -> column.type().isOrdered())
            .<GroupKey>map(GroupKey.ByValue::new)
            .toList();
    List<io.lanceidx.core.query.Aggregate> aggregates =
        demand.calls().stream().flatMap(call -> conditions.aggregateOf(call).stream()).toList();
    return demand.use() == AggregateRequest.Use.ANSWER
            && keys.size() == demand.groups().size()
            && aggregates.size() == demand.calls().size()
        ? Optional.of(new Grouping(keys, aggregates))
        : Optional.empty();
  }

  private static boolean isRowCount(Grouping grouping, TableRead read) {
    return read.options().pushdown() == PushdownMode.AUTO
        && grouping.keys().isEmpty()
        && grouping.aggregates().stream()
            .allMatch(io.lanceidx.core.query.Aggregate.COUNT_ROWS::equals);
  }

  private static WeightedRows rowCount(TableRead read, Demand demand) {
    LogicalPlan oneRow =
        LocalRelation.fromExternalRows(
            Catalyst.seq(List.<Attribute>of()), Catalyst.seq(List.of(RowFactory.create())));
    return new WeightedRows(
        oneRow,
        List.of(),
        Collections.nCopies(demand.calls().size(), Catalyst.literal(read.snapshot().liveRows())));
  }

  /** All forms use the same columns in the same detail, so one strategy serves any of them. */
  private Outcome<WeightedRows> plan(
      TableRead read,
      ScanInputs inputs,
      ValueCounts counts,
      Optional<Grouping> plain,
      Demand demand) {
    Filter filter = read.filterWith(inputs.conjuncts());
    AggregateQuery weighted =
        new AggregateQuery(filter, counts.groupings(), AggregateQuery.Answer.WEIGHTED);
    Optional<ValueCounts> whole = counts.whole();
    return read.planner()
        .plan(new AggregateRequest(weighted, whole.map(ValueCounts::groupings), demand.use()))
        .pushed()
        .map(
            strategy -> {
              Optional<AggregatePushdown> offered =
                  plain.flatMap(
                      grouping ->
                          AggregatePushdown.offered(read, filter, grouping, strategy).toOptional());
              if (offered.isPresent()) {
                return new WeightedRows(
                    PlanCopies.withTable(relation, table.answering(offered.get())),
                    demand.groups(),
                    List.copyOf(demand.calls()));
              }
              ValueCounts form = strategy instanceof Strategy.Final ? whole.orElseThrow() : counts;
              AggregateQuery query =
                  strategy instanceof Strategy.Final
                      ? new AggregateQuery(filter, form.groupings(), AggregateQuery.Answer.FINAL)
                      : weighted;
              LogicalPlan scan =
                  inputs.scanOf(
                      new AggregatePushdown(read, query, strategy, form.layout()), form.output());
              return form.over(OnePartition.ofScan(scan, strategy), query.answer());
            });
  }
}
