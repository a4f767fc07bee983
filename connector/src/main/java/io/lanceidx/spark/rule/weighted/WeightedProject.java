package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * Substitutes a projection's expressions into the demand. They are then evaluated once for each
 * weighted row.
 */
record WeightedProject(Map<ExprId, Expression> aliases, WeightedRelation child)
    implements WeightedRelation {
  @Override
  public Outcome<WeightedRows> rowsFor(Demand demand) {
    return demand.substituting(aliases).flatMap(child::rowsFor);
  }

  @Override
  public Stream<WeightedRelation> inputs() {
    return Stream.of(child);
  }
}
