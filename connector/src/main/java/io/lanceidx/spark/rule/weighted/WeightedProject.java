package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** A projection is folded into the demand. Its expressions then run once a weighted row. */
record WeightedProject(Map<ExprId, Expression> aliases, WeightedRelation child)
    implements WeightedRelation {
  @Override
  public Outcome<WeightedRows> rowsFor(Demand demand) {
    return demand.substituting(aliases).flatMap(child::rowsFor);
  }
}
