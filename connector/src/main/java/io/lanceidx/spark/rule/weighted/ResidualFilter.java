package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;

/**
 * Conditions that no reader can apply, such as {@code a > b}. The rows are grouped by their columns
 * too, and Spark tests each weighted row.
 */
final class ResidualFilter {
  private ResidualFilter() {}

  /** For a node that takes no conditions. Empty if the demand has none. */
  static Optional<Outcome<WeightedRows>> above(WeightedRelation node, Demand demand) {
    return demand.conjuncts().isEmpty()
        ? Optional.empty()
        : Optional.of(of(node, demand.withConjuncts(List.of()), demand.conjuncts()));
  }

  /** The node still gets the demand's own conjuncts. */
  static Outcome<WeightedRows> of(
      WeightedRelation node, Demand demand, List<Expression> conjuncts) {
    Expression condition = conjuncts.stream().reduce(And::new).orElseThrow();
    if (!condition.deterministic()) {
      return Outcome.declined("a filter is random");
    }
    if (condition.references().exists(column -> demand.given().contains(column.exprId()))) {
      return Outcome.declined("a filter tests a grouping set");
    }
    Regrouping regrouping = new Regrouping(demand, SplitCall.Rows.MAY_BE_DROPPED);
    Demand below = Demand.ofInput(demand.conjuncts(), demand.additions());
    return regrouping
        .requestOf(
            part -> part instanceof Attribute column && !demand.given().contains(column.exprId()),
            List.of(condition))
        .flatMap(request -> WeightedInput.of(node, request, below))
        .mapRefusal(
            why -> Regrouping.reasonBelow("a filter that is not a test of one stored column", why))
        .flatMap(
            input ->
                regrouping.over(
                    new Filter(WeightedInput.onColumns(condition, List.of(input)), input.plan()),
                    List.of(input)));
  }
}
