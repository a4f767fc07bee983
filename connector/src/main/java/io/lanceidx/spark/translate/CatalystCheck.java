package io.lanceidx.spark.translate;

import io.lanceidx.core.query.Truth;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.compat.Catalyst;
import org.apache.spark.TaskContext;

/** A boolean Catalyst expression of one value. */
record CatalystCheck(OwnExpression condition, ColumnType type, String sql)
    implements ValueTest.Custom.Check {

  @Override
  public Truth test(Value value) {
    // A UDF may be slow, and the reader looks for a kill only between its own units of work.
    TaskContext task = TaskContext.get();
    if (task != null) {
      task.killTaskIfInterrupted();
    }
    return condition.evaluate(
        value, type, result -> result instanceof Boolean known ? Truth.of(known) : Truth.UNKNOWN);
  }

  @Override
  public boolean isUsersCode() {
    return Catalyst.hasUsersCode(condition.planned());
  }

  @Override
  public String toString() {
    return sql;
  }
}
