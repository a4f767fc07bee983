package io.lanceidx.spark.translate;

import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.compat.Unshared;
import io.lanceidx.spark.convert.SparkValues;
import java.io.Serializable;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.jspecify.annotations.Nullable;

/**
 * An expression of one value that any thread may evaluate. Its only reference is bound to field 0.
 */
final class OwnExpression implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Expression planned;
  private transient @Nullable Expression evaluated;

  OwnExpression(Expression planned) {
    this.planned = planned;
  }

  /** {@code convert} sees the result before a later call can reuse its memory. */
  synchronized <T> T evaluate(Value value, ColumnType type, Function<@Nullable Object, T> convert) {
    if (evaluated == null) {
      evaluated = TaskContext.get() == null ? Unshared.copyOf(planned) : planned;
    }
    GenericInternalRow row = new GenericInternalRow(1);
    row.update(0, SparkValues.toCatalyst(value, type));
    return convert.apply(evaluated.eval(row));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof OwnExpression expression && planned.equals(expression.planned);
  }

  @Override
  public int hashCode() {
    return planned.hashCode();
  }
}
