package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.spark.compat.Catalyst;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;

/**
 * What a node needs of one of its inputs, as plain columns.
 *
 * @param values the expressions that its rows must be told apart by
 * @param partials counts, sums, least and greatest values, each over the rows that one weighted row
 *     stands for
 * @param detail {@code COUNTS} if the number of those rows matters
 */
record InputRequest(
    List<Expression> values, List<AggregateExpression> partials, NeededDetail detail) {
  InputRequest substituting(Map<ExprId, Expression> definitions) {
    return new InputRequest(
        values.stream().map(value -> Catalyst.substitute(value, definitions)).toList(),
        partials.stream()
            .map(call -> (AggregateExpression) Catalyst.substitute(call, definitions))
            .toList(),
        detail);
  }

  /** The partials, and then the count of rows if it matters. */
  List<AggregateExpression> calls() {
    Stream<AggregateExpression> rows =
        detail == NeededDetail.COUNTS
            ? Stream.of(
                new Count(Catalyst.seq(List.of(Catalyst.literal(1)))).toAggregateExpression())
            : Stream.empty();
    return Stream.concat(partials.stream(), rows).toList();
  }
}
