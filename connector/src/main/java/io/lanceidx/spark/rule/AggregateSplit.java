package io.lanceidx.spark.rule;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.Outcome;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.rule.weighted.LanceLeaves;
import io.lanceidx.spark.rule.weighted.WeightedCall;
import io.lanceidx.spark.rule.weighted.WeightedRelation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;

/**
 * Keeps one function that needs every row, such as {@code collect_list}, from costing the others
 * their speed. The aggregate becomes two, over the same groups. The readers answer one, Spark gives
 * the other just its own columns, and a last step puts each group's two rows together.
 */
final class AggregateSplit {
  private AggregateSplit() {}

  /** Empty unless some calls have no weighted form, and the others need a column besides theirs. */
  static Optional<LogicalPlan> of(Aggregate aggregate) {
    List<AggregateExpression> calls = AggregateRewrite.callsOf(aggregate);
    Map<Boolean, List<AggregateExpression>> parts =
        calls.stream()
            .distinct()
            .collect(
                Collectors.partitioningBy(call -> WeightedCall.of(call).refusal().isPresent()));
    List<AggregateExpression> plain = requireNonNull(parts.get(true));
    List<AggregateExpression> weighted = requireNonNull(parts.get(false));
    boolean sparesColumns =
        weighted.stream()
            .anyMatch(
                call ->
                    call.isDistinct()
                        || call.references()
                            .exists(
                                column ->
                                    plain.stream()
                                        .noneMatch(other -> other.references().contains(column))));
    boolean isLarge =
        WeightedRelation.of(aggregate.child())
            .map(WeightedRelation::largestTable)
            .filter(read -> read.planner().paysToSplit())
            .isPresent();
    if (plain.isEmpty()
        || !sparesColumns
        || !isLarge
        || !aggregate.deterministic()
        || calls.stream()
            .anyMatch(
                call ->
                    call.exists(
                        part ->
                            part instanceof Unevaluable
                                && !(part instanceof Attribute
                                    || part instanceof AggregateExpression)))) {
      return Optional.empty();
    }
    List<AggregateExpression> all = Stream.concat(weighted.stream(), plain.stream()).toList();
    String reason = WeightedCall.of(plain.get(0)).refusal().orElseThrow();
    return AggregateRewrite.of(half(aggregate, all, weighted))
        .flatMap(Outcome::toOptional)
        .map(
            answered ->
                together(
                    aggregate,
                    all,
                    new Union(
                        Catalyst.seq(
                            List.of(
                                answered,
                                LanceLeaves.leftToSpark(half(aggregate, all, plain), reason))),
                        false,
                        false)));
  }

  /** The keys, and then each call's result, or NULL if it is the other half's. */
  private static Aggregate half(
      Aggregate aggregate, List<AggregateExpression> all, List<AggregateExpression> own) {
    List<NamedExpression> columns = new ArrayList<>();
    Catalyst.list(aggregate.groupingExpressions())
        .forEach(key -> columns.add(Catalyst.named(key, "key_" + columns.size())));
    all.forEach(
        call ->
            columns.add(
                Catalyst.named(
                    own.contains(call) ? call : new Literal(null, call.dataType()),
                    "result_" + columns.size())));
    List<NamedExpression> used = new ArrayList<>(Catalyst.list(aggregate.child().output()));
    used.removeIf(
        input ->
            columns.stream()
                .noneMatch(column -> ((Expression) column).references().contains(input)));
    return PlanCopies.withResults(
        aggregate, columns, new Project(Catalyst.seq(used), aggregate.child()));
  }

  private static LogicalPlan together(
      Aggregate aggregate, List<AggregateExpression> all, LogicalPlan halves) {
    List<Expression> keys = Catalyst.list(aggregate.groupingExpressions());
    List<Attribute> columns = Catalyst.list(halves.output());
    Function<Expression, Optional<Expression>> onHalves =
        part ->
            part instanceof AggregateExpression call
                ? Optional.of(
                    new First(columns.get(keys.size() + all.indexOf(call)), true)
                        .toAggregateExpression())
                : IntStream.range(0, keys.size())
                    .filter(key -> keys.get(key).semanticEquals(part))
                    .<Expression>mapToObj(columns::get)
                    .findFirst();
    List<NamedExpression> results =
        Catalyst.list(aggregate.aggregateExpressions()).stream()
            .<NamedExpression>map(
                result ->
                    Catalyst.as(
                        Catalyst.replace(
                            result instanceof Alias alias ? alias.child() : (Expression) result,
                            onHalves),
                        result.toAttribute()))
            .toList();
    return PlanCopies.withGroups(
        aggregate, List.copyOf(columns.subList(0, keys.size())), results, halves);
  }
}
