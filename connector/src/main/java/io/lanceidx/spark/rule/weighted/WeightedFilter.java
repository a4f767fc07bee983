package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import io.lanceidx.spark.compat.Catalyst;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** A filter joins the demand, ahead of the filters above it. The scan applies them all. */
record WeightedFilter(Expression condition, WeightedRelation child) implements WeightedRelation {
  @Override
  public Outcome<WeightedRows> rowsFor(Demand demand) {
    List<Expression> conjuncts =
        Stream.concat(Catalyst.conjuncts(condition).stream(), demand.conjuncts().stream()).toList();
    return child.rowsFor(demand.withConjuncts(conjuncts));
  }

  @Override
  public Stream<WeightedRelation> inputs() {
    return Stream.of(child);
  }
}
