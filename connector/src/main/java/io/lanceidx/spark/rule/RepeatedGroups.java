package io.lanceidx.spark.rule;

import io.lanceidx.spark.rule.catalyst.Catalyst;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;

/** Recognizes {@code HAVING COUNT(*) > 1}, the usual way to look for duplicates. */
final class RepeatedGroups {
  private RepeatedGroups() {}

  /**
   * Whether the filter drops each group of one row before anything that could fail is worked out
   * for it. The scan may then leave those groups out.
   */
  static boolean areAllThatPass(Filter filter, Aggregate aggregate) {
    List<Expression> results =
        Catalyst.list(aggregate.aggregateExpressions()).stream()
            .map(RepeatedGroups::valueOf)
            .toList();
    Expression test =
        Catalyst.conjuncts(filter.condition()).stream()
            .filter(
                conjunct ->
                    !(conjunct instanceof IsNotNull notNull
                        && notNull.child() instanceof Attribute))
            .findFirst()
            .orElse(null);
    return results.stream()
            .allMatch(
                result -> result instanceof Attribute || result instanceof AggregateExpression)
        && test instanceof BinaryComparison comparison
        && (test instanceof GreaterThan
            || test instanceof GreaterThanOrEqual
            || test instanceof EqualTo)
        && comparison.right() instanceof Literal bound
        && bound.value() instanceof Long rows
        && rows > (test instanceof GreaterThan ? 0 : 1)
        && Catalyst.list(aggregate.aggregateExpressions()).stream()
            .anyMatch(
                result ->
                    result.toAttribute().semanticEquals(comparison.left())
                        && valueOf(result) instanceof AggregateExpression call
                        && call.aggregateFunction() instanceof Count);
  }

  private static Expression valueOf(NamedExpression result) {
    return result instanceof Alias alias ? alias.child() : (Expression) result;
  }
}
