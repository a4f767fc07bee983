package io.lanceidx.spark.rule.translate;

import io.lanceidx.core.query.Truth;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.convert.SparkValues;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;

/**
 * A boolean Catalyst expression of one value. Each task deserializes a copy of its own.
 *
 * @param condition its only reference is bound to field 0
 */
record CatalystCheck(Expression condition, ColumnType type, String sql)
    implements ValueTest.Custom.Check {

  @Override
  public Truth test(Value value) {
    // A UDF may be slow, and the reader looks for a kill only between its own units of work.
    TaskContext task = TaskContext.get();
    if (task != null) {
      task.killTaskIfInterrupted();
    }
    GenericInternalRow row = new GenericInternalRow(1);
    row.update(0, SparkValues.toCatalyst(value, type));
    return condition.eval(row) instanceof Boolean result ? Truth.of(result) : Truth.UNKNOWN;
  }

  @Override
  public String toString() {
    return sql;
  }
}
