package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.plan.AggregatePlan;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.spark.options.PushdownMode;
import io.lanceidx.spark.read.AggregatePushdown;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.RowScan;
import io.lanceidx.spark.read.TableRead;
import io.lanceidx.spark.read.ValueCountsTable;
import io.lanceidx.spark.rule.catalyst.Catalyst;
import io.lanceidx.spark.rule.catalyst.PlanCopies;
import io.lanceidx.spark.rule.translate.BucketFinder;
import io.lanceidx.spark.rule.translate.Conditions;
import io.lanceidx.spark.rule.translate.KeyFinder;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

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
  /**
   * Spark has built the scans of a subquery before the rule sees the query around it. Such a scan
   * is taken back.
   */
  static Optional<WeightedRelation> of(LogicalPlan leaf) {
    DataSourceV2Relation relation =
        leaf instanceof DataSourceV2ScanRelation built
            ? built.relation()
            : (DataSourceV2Relation) leaf;
    if (!(relation.table() instanceof LanceTable table) || table.isDecided()) {
      return Optional.empty();
    }
    if (!(leaf instanceof DataSourceV2ScanRelation built)) {
      return Optional.of(new WeightedScan(relation, table));
    }
    if (!(built.scan() instanceof RowScan rows && rows.query().isUnlimited())) {
      return Optional.empty();
    }
    Filter filter = rows.query().filter();
    return of(
        PlanCopies.withTable(
            relation, filter == null ? table : table.where(filter), Catalyst.list(built.output())));
  }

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
                    : Sifting.of(this, demand.withConjuncts(inputs.taken()), inputs.left()));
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
            new KeyFinder(conditions, buckets, demand.given(), inputs.added()), demand)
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
    return demand.shape().isWhole()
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
        Collections.nCopies(demand.calls().size(), Catalyst.literal(read.snapshot().liveRows())),
        WeightedRows.State.FINAL);
  }

  /** Both forms use the same columns in the same detail, so one plan serves either. */
  private Outcome<WeightedRows> plan(
      TableRead read,
      ScanInputs inputs,
      ValueCounts counts,
      Optional<Grouping> plain,
      Demand demand) {
    Filter filter = read.filterWith(inputs.conjuncts());
    AggregateQuery query =
        new AggregateQuery(filter, counts.groupings(), AggregateQuery.OnNoRows.NOTHING);
    AggregatePlan plan = read.planner().plan(query);
    if (!plan.tasks().servesFromIndexes(Conditions.columnsNeedingIndexes(filter))) {
      return Outcome.declined("no index answers a part of the filter " + filter);
    }
    Optional<AggregatePushdown> offered =
        plain.flatMap(
            grouping ->
                AggregatePushdown.of(read, new AggregateQuery(filter, List.of(grouping)), plan)
                    .toOptional());
    if (offered.isPresent()) {
      WeightedRows.State state =
          offered.get().output() == AggregatePushdown.Output.COMPLETE
              ? WeightedRows.State.OFFERED_WHOLE
              : WeightedRows.State.PARTIAL;
      return Outcome.accepted(
          new WeightedRows(
              PlanCopies.withTable(relation, table.answering(offered.get())),
              demand.groups(),
              List.copyOf(demand.calls()),
              state));
    }
    if (plan.whyRowsAreBetter().isPresent()) {
      return demand.shape() == Demand.Shape.REPEATED
              && !inputs.hasLateParts()
              && counts.hasOneRowAGroup()
              && AggregatePushdown.completesRepeats(read, plan)
          ? Outcome.accepted(finalRows(read, query.ofRepeatedGroups(), plan, counts, inputs))
          : Outcome.declined(plan.whyRowsAreBetter().get());
    }
    if (demand.shape() == Demand.Shape.INPUT && !plan.saves()) {
      return Outcome.declined("grouping the rows would hardly make them fewer");
    }
    Optional<ValueCounts> whole =
        AggregatePushdown.completesSmallWork(read, plan)
            ? counts.withDistinctCounts().toOptional()
            : Optional.of(counts).filter(any -> AggregatePushdown.completesInPasses(read, plan));
    if (whole.filter(ValueCounts::hasOneRowAGroup).isPresent()) {
      return Outcome.accepted(
          finalRows(
              read,
              new AggregateQuery(filter, whole.get().groupings()),
              plan,
              whole.get(),
              inputs));
    }
    AggregatePushdown partial =
        new AggregatePushdown(read, query, plan, AggregatePushdown.Output.PARTIAL);
    return Outcome.accepted(
        counts.over(gathered(scanOf(partial, counts, inputs), plan), WeightedRows.State.PARTIAL));
  }

  private WeightedRows finalRows(
      TableRead read,
      AggregateQuery query,
      AggregatePlan plan,
      ValueCounts counts,
      ScanInputs inputs) {
    AggregatePushdown complete =
        new AggregatePushdown(read, query, plan, AggregatePushdown.Output.COMPLETE);
    return counts.over(scanOf(complete, counts, inputs), WeightedRows.State.FINAL);
  }

  private LogicalPlan scanOf(AggregatePushdown pushdown, ValueCounts counts, ScanInputs inputs) {
    ValueCountsTable rows =
        new ValueCountsTable(pushdown, counts.layout(), inputs.hasLateParts() ? inputs : null);
    return inputs.feeding(PlanCopies.withTable(relation, rows, counts.output()));
  }

  /**
   * Few rows go to one task, where Spark needs no further shuffle for any grouping or DISTINCT,
   * whatever {@code spark.sql.shuffle.partitions} says.
   */
  private static LogicalPlan gathered(LogicalPlan scan, AggregatePlan plan) {
    return plan.shape() == AggregatePlan.Shape.SHUFFLED
        ? scan
        : new Repartition(1, plan.tasks().partitions().size() > 1, scan);
  }
}
