package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import io.lanceidx.spark.compat.Catalyst;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;

/**
 * A UNION ALL asks each input for the same values and partial results. An input of another source
 * gives them row by row.
 */
record WeightedUnion(Union union, List<Optional<WeightedRelation>> relations)
    implements WeightedRelation {

  static Optional<WeightedRelation> of(Union union) {
    WeightedUnion all =
        new WeightedUnion(
            union, Catalyst.list(union.children()).stream().map(WeightedRelation::of).toList());
    return all.inputs().findAny().map(any -> all);
  }

  @Override
  public Stream<WeightedRelation> inputs() {
    return relations.stream().flatMap(Optional::stream);
  }

  @Override
  public Outcome<WeightedRows> rowsFor(Demand demand) {
    if (!demand.additions().isEmpty() && inputs().count() < relations.size()) {
      return Outcome.declined("a list is exploded above a union with another source");
    }
    AttributeSet columns =
        AttributeSet.apply(
            Catalyst.seq(
                Stream.<Expression>concat(
                        Catalyst.list(union.output()).stream(),
                        demand.additions().stream().flatMap(each -> each.values().stream()))
                    .toList()));
    Regrouping regrouping = new Regrouping(demand, SplitCall.Rows.ALL_COUNT);
    // Whole expressions, unless a grouping set may decide which of their parts are worked out.
    Predicate<Expression> isValue =
        part ->
            part.references().nonEmpty()
                && part.references().subsetOf(columns)
                && (demand.given().isEmpty() || part instanceof Attribute);
    return ResidualFilter.above(this, demand)
        .orElseGet(
            () ->
                regrouping
                    .requestOf(isValue, List.of())
                    .flatMap(request -> unite(request, demand.additions()))
                    .flatMap(united -> regrouping.over(united.plan(), List.of(united))));
  }

  /**
   * Only a Lance table's readers can take the additions, so with any, every input must be weighted.
   */
  private Outcome<WeightedInput> unite(InputRequest request, List<Addition> additions) {
    List<LogicalPlan> plans = new ArrayList<>();
    List<String> reasons = new ArrayList<>();
    for (int position = 0; position < relations.size(); position++) {
      LogicalPlan child = union.children().apply(position);
      Map<ExprId, Expression> columns = columnsOf(child);
      InputRequest own = request.substituting(columns);
      Demand rest =
          Demand.ofInput(
              List.of(), additions.stream().map(each -> each.substituting(columns)).toList());
      Optional<Outcome<WeightedInput>> input =
          relations.get(position).map(relation -> WeightedInput.of(relation, own, rest));
      Optional<String> reason =
          input.flatMap(Outcome::refusal).map(why -> Regrouping.reasonBelow("a union", why));
      if (reason.isPresent() && !additions.isEmpty()) {
        return Outcome.declined(reason.get());
      }
      reason.ifPresent(reasons::add);
      plans.add(
          input
              .flatMap(Outcome::toOptional)
              .orElseGet(
                  () ->
                      WeightedInput.ofPlainRows(
                          reason.map(why -> LanceLeaves.leftToSpark(child, why)).orElse(child),
                          own))
              .plan());
    }
    return reasons.size() == inputs().count()
        ? Outcome.declined(reasons.get(0))
        : Outcome.accepted(
            WeightedInput.withLayoutOf(request, union.withNewChildren(Catalyst.seq(plans))));
  }

  /** What each of the union's columns is in one of its inputs. */
  private Map<ExprId, Expression> columnsOf(LogicalPlan child) {
    List<Attribute> united = Catalyst.list(union.output());
    List<Attribute> own = Catalyst.list(child.output());
    Map<ExprId, Expression> columns = new HashMap<>();
    IntStream.range(0, own.size())
        .forEach(column -> columns.put(united.get(column).exprId(), own.get(column)));
    return columns;
  }
}
