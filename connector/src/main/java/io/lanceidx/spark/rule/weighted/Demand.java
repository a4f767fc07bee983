package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.plan.AggregateRequest.Use;
import io.lanceidx.spark.compat.Catalyst;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;

/**
 * What an aggregate needs of the node below it, in terms of that node's output.
 *
 * @param groups the expressions that its groups are made from
 * @param calls its aggregate functions
 * @param conjuncts the conditions that rows must meet, in the order in which Spark would test them
 * @param additions the joins and the {@code explode} between the aggregate and the table, from the
 *     bottom up
 * @param given attributes that a node further up supplies, and that stay as they are
 */
public record Demand(
    List<Expression> groups,
    List<AggregateExpression> calls,
    List<Expression> conjuncts,
    List<Addition> additions,
    Set<ExprId> given,
    Use use) {
  /**
   * Limits expression growth: a chain of withColumn that uses each result twice doubles the
   * expression with every step.
   */
  private static final int MOST_NODES_ADDED = 10_000;

  public static Demand of(List<Expression> groups, List<AggregateExpression> calls, Use use) {
    return new Demand(groups, calls, List.of(), List.of(), Set.of(), use);
  }

  /** What a node asks of an input besides its {@link InputRequest}. */
  static Demand ofInput(List<Expression> conjuncts, List<Addition> additions) {
    return new Demand(List.of(), List.of(), conjuncts, additions, Set.of(), Use.INPUT);
  }

  Demand withConjuncts(List<Expression> others) {
    return new Demand(groups, calls, others, additions, given, use);
  }

  /** For a node that lies below all additions so far. */
  Demand with(Addition addition) {
    return new Demand(
        groups,
        calls,
        conjuncts,
        Stream.concat(Stream.of(addition), additions.stream()).toList(),
        given,
        use);
  }

  /** The demand with each attribute that has a definition replaced by it. */
  Outcome<Demand> substituting(Map<ExprId, Expression> definitions) {
    UnaryOperator<Expression> substitute =
        expression -> Catalyst.substitute(expression, definitions);
    Demand inlined =
        new Demand(
            groups.stream().map(substitute).toList(),
            calls.stream().map(call -> (AggregateExpression) substitute.apply(call)).toList(),
            conjuncts.stream().map(substitute).toList(),
            additions.stream().map(addition -> addition.substituting(definitions)).toList(),
            given,
            use);
    return Outcome.accepted(inlined)
        .require(
            any -> inlined.expressions().allMatch(Expression::deterministic),
            "an expression is random")
        .require(
            any -> definitions.isEmpty() || inlined.nodes() <= nodes() + MOST_NODES_ADDED,
            "its expressions are too large");
  }

  boolean uses(Attribute column) {
    return expressions().anyMatch(expression -> expression.references().contains(column));
  }

  private Stream<Expression> expressions() {
    return Stream.<List<? extends Expression>>of(
            groups, calls, conjuncts, additions.stream().map(Addition::key).toList())
        .flatMap(List::stream);
  }

  private long nodes() {
    long[] nodes = {0};
    expressions().forEach(expression -> Catalyst.walk(expression, part -> ++nodes[0] > 0));
    return nodes[0];
  }
}
