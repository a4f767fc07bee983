package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.table.Column;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.execution.DimensionKeys;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A join on one column with a side that is small enough to collect: a <em>dimension</em>. Its keys
 * become a filter on the table, and its other columns look-ups on the key.
 *
 * @param rows the dimension: its key, the {@code values}, and how many rows each row stands for
 * @param values the dimension's columns that the query uses
 * @param likelyClasses a guess at the combinations of their values
 */
record DimensionJoin(
    Expression key,
    DimensionKeys.Kind kind,
    DimensionKeys.Equality equality,
    LogicalPlan rows,
    List<Attribute> values,
    long likelyKeys,
    long likelyClasses)
    implements Addition {
  @Override
  public Addition withKey(Expression other) {
    return new DimensionJoin(other, kind, equality, rows, values, likelyKeys, likelyClasses);
  }

  DimensionKeys on(Column column) {
    return new DimensionKeys(
        column,
        kind,
        equality,
        Catalyst.list(rows.output()).stream().map(Attribute::dataType).toList());
  }
}
