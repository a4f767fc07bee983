package io.lanceidx.spark.rule;

import io.lanceidx.core.Outcome;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;

/**
 * {@code crosstab} and {@code pivot} find their columns with {@code
 * select(f(x)).distinct().limit(n).sort(f(x))}, for which Spark keeps {@code first(x)} of each
 * group just to sort by {@code f} of it. Value counts know no first row, but here any row of the
 * group gives the same result, so {@code min(x)} takes its place.
 */
final class PivotValuesRewrite {
  private PivotValuesRewrite() {}

  static Optional<LogicalPlan> of(Project top) {
    if (!(top.child() instanceof Sort sort
        && sort.child() instanceof GlobalLimit global
        && global.child() instanceof LocalLimit local
        && local.child() instanceof Aggregate distinct)) {
      return Optional.empty();
    }
    Map<ExprId, Expression> firsts = new HashMap<>();
    List<NamedExpression> results = new ArrayList<>();
    for (NamedExpression result : Catalyst.list(distinct.aggregateExpressions())) {
      if (result instanceof Alias alias
          && alias.child() instanceof AggregateExpression call
          && call.filter().isEmpty()
          && call.aggregateFunction() instanceof First first
          && !top.references().contains(alias.toAttribute())) {
        firsts.put(alias.exprId(), first.child());
        results.add(
            Catalyst.as(new Min(first.child()).toAggregateExpression(), alias.toAttribute()));
      } else {
        results.add(result);
      }
    }
    if (firsts.isEmpty() || !sortsByGroupKeys(sort, distinct, firsts)) {
      return Optional.empty();
    }
    return AggregateRewrite.of(PlanCopies.withResults(distinct, results, distinct.child()))
        .flatMap(Outcome::toOptional)
        .map(
            plan ->
                Stream.of(local, global, sort, top)
                    .map(LogicalPlan.class::cast)
                    .reduce(plan, (child, parent) -> PlanCopies.withChild(parent, child)));
  }

  private static boolean sortsByGroupKeys(
      Sort sort, Aggregate distinct, Map<ExprId, Expression> firsts) {
    Map<ExprId, Expression> aliases =
        distinct.child() instanceof Project project ? Catalyst.aliases(project) : Map.of();
    return sort.order()
        .forall(
            order -> {
              Expression sorted =
                  Catalyst.substitute(Catalyst.substitute(order.child(), firsts), aliases);
              return distinct
                  .groupingExpressions()
                  .exists(k -> Catalyst.substitute(k, aliases).semanticEquals(sorted));
            });
  }
}
