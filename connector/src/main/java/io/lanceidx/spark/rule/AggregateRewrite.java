package io.lanceidx.spark.rule;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.plan.AggregatePlan;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Filter;
import io.lanceidx.spark.options.PushdownMode;
import io.lanceidx.spark.read.AggregatePushdown;
import io.lanceidx.spark.read.QueryScope;
import io.lanceidx.spark.read.TableRead;
import io.lanceidx.spark.read.ValueCountsTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.execution.datasources.DataSourceStrategy$;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate over indexed columns is an aggregate over their value counts. This replaces the
 * table under an aggregate with those counts, and each aggregate function with its weighted form:
 *
 * <pre>
 * SELECT year(day), COUNT(*), COUNT(DISTINCT c) FROM t GROUP BY 1
 *
 * Aggregate year(day): sum(if(grouping = 0, rows)), count(DISTINCT if(grouping = 1, c))
 *   Scan (day, rows) of grouping 0, and (day, c) of grouping 1
 * </pre>
 *
 * <p>Spark still evaluates every expression, but once a value and not once a row. It sees stored
 * values, and only those that a selected row holds, so its results and its errors stay the same.
 */
final class AggregateRewrite {
  private final Aggregate aggregate;
  private final AggregateInput input;
  private final TableRead read;
  private final Conditions conditions;
  private final List<AggregateExpression> calls = new ArrayList<>();

  private AggregateRewrite(Aggregate aggregate, AggregateInput input) {
    this.aggregate = aggregate;
    this.input = input;
    this.read = input.chain().read();
    this.conditions = new Conditions(input.chain().relation(), read.columns());
    for (NamedExpression result : Catalyst.list(aggregate.aggregateExpressions())) {
      Catalyst.walk(
          (Expression) result,
          part -> !(part instanceof AggregateExpression call && calls.add(call)));
    }
  }

  static Optional<LogicalPlan> of(Aggregate aggregate) {
    return AggregateInput.of(aggregate)
        .flatMap(input -> new AggregateRewrite(aggregate, input).run());
  }

  private Optional<LogicalPlan> run() {
    if (read.options().pushdown() == PushdownMode.OFF) {
      return refuse("aggregate_pushdown is off");
    }
    Outcome<List<Filter>> conjuncts = Outcome.all(input.chain().conjuncts(), conditions::translate);
    if (!(conjuncts instanceof Outcome.Accepted<List<Filter>> translated)) {
      return conjuncts.refusal().flatMap(this::refuse);
    }
    Filter filter = read.filterWith(translated.value());
    if (!FilterRewrite.isIndexed(filter, read)) {
      return refuse("no index answers a part of the filter " + filter);
    }
    if (filter == null && isRowCount()) {
      return Optional.of(rowCount());
    }
    if (scanAnswers(filter)) {
      return Optional.empty();
    }
    Outcome<LogicalPlan> rewritten =
        Outcome.all(calls, call -> WeightedCall.of(call, input::inline))
            .flatMap(weighted -> overValueCounts(filter, weighted));
    return rewritten.toOptional().or(() -> rewritten.refusal().flatMap(this::refuse));
  }

  private Optional<LogicalPlan> refuse(String reason) {
    QueryScope.current().refuse(input.chain().table(), reason);
    return Optional.empty();
  }

  private boolean isRowCount() {
    return read.options().pushdown() == PushdownMode.AUTO
        && aggregate.groupingExpressions().isEmpty()
        && !input.expands()
        && calls.stream()
            .allMatch(
                call ->
                    call.aggregateFunction() instanceof Count count
                        && !call.isDistinct()
                        && call.filter().isEmpty()
                        && count.children().forall(e -> e instanceof Literal && !e.nullable()));
  }

  /** The manifest has the answer, and Spark runs no job for a projection of a local relation. */
  private LogicalPlan rowCount() {
    Expression rows = Catalyst.literal(read.snapshot().liveRows());
    LogicalPlan oneRow =
        LocalRelation.fromExternalRows(
            Catalyst.seq(List.<Attribute>of()), Catalyst.seq(List.of(RowFactory.create())));
    return new Project(results(call -> rows), oneRow);
  }

  /** Whether Spark will offer this aggregate to the scan builder, and the builder will take it. */
  private boolean scanAnswers(@Nullable Filter filter) {
    if (input.expands() || input.chain().isRepartitioned()) {
      return false;
    }
    UnaryOperator<Expression> offered = e -> conditions.withStoredNames(input.inline(e));
    var aggregation =
        DataSourceStrategy$.MODULE$.translateAggregation(
            Catalyst.seq(calls.stream().map(c -> (AggregateExpression) offered.apply(c)).toList()),
            Catalyst.seq(
                Catalyst.list(aggregate.groupingExpressions()).stream().map(offered).toList()));
    return aggregation.isDefined()
        && AggregatePushdown.of(read, filter, aggregation.get()).refusal().isEmpty();
  }

  private Outcome<LogicalPlan> overValueCounts(
      @Nullable Filter filter, List<WeightedCall> weighted) {
    return ValueCounts.of(new Keys(conditions, input.varying()), input.groupSources(), weighted)
        .flatMap(
            counts -> {
              AggregateQuery query =
                  new AggregateQuery(filter, counts.groupings(), AggregateQuery.OnNoRows.NOTHING);
              return read.planIfItPays(query).map(plan -> rewrite(counts, weighted, query, plan));
            });
  }

  private LogicalPlan rewrite(
      ValueCounts counts, List<WeightedCall> weighted, AggregateQuery query, AggregatePlan plan) {
    ValueCountsTable table = new ValueCountsTable(read, query, plan, counts.layout());
    LogicalPlan scan =
        Catalyst.<LogicalPlan>copy(
            input.chain().relation(), Map.of(0, table, 1, Catalyst.seq(counts.output())));
    LogicalPlan rows = input.over(gather(scan, plan), counts::groupValue);
    var results = results(call -> counts.result(weighted.get(calls.indexOf(call))));
    return Catalyst.<LogicalPlan>copy(aggregate, Map.of(1, results, 2, rows));
  }

  /**
   * Few rows go to one task, where Spark needs no further shuffle for any grouping or DISTINCT,
   * whatever {@code spark.sql.shuffle.partitions} says.
   */
  private static LogicalPlan gather(LogicalPlan scan, AggregatePlan plan) {
    return plan.hasFewGroups()
        ? new Repartition(1, plan.plan().partitions().size() > 1, scan)
        : scan;
  }

  private scala.collection.immutable.List<NamedExpression> results(
      Function<AggregateExpression, Expression> replacement) {
    Function<Expression, Optional<Expression>> calls =
        part ->
            part instanceof AggregateExpression call
                ? Optional.of(replacement.apply(call))
                : Optional.empty();
    return Catalyst.seq(
        Catalyst.list(aggregate.aggregateExpressions()).stream()
            .map(result -> (NamedExpression) Catalyst.replace((Expression) result, calls))
            .toList());
  }
}
