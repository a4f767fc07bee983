package io.lanceidx.spark.translate;

import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.Unshared;
import io.lanceidx.spark.convert.SparkValues;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.jspecify.annotations.Nullable;

/** An expression that any thread may evaluate. Its references are bound to the fields of a row. */
final class OwnExpression implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Generating code for it takes about as long as interpreting it this many times. */
  private static final int INTERPRETED_CALLS = 50_000;

  private final Expression planned;
  private transient @Nullable Function<InternalRow, @Nullable Object> evaluator;
  private transient long calls;

  OwnExpression(Expression planned) {
    this.planned = planned;
  }

  Expression planned() {
    return planned;
  }

  <T> T evaluate(Value value, ColumnType type, Function<@Nullable Object, T> convert) {
    GenericInternalRow row = new GenericInternalRow(1);
    row.update(0, SparkValues.toCatalyst(value, type));
    return evaluate(row, convert);
  }

  /** {@code convert} sees the result before a later call can reuse its memory. */
  synchronized <T> T evaluate(InternalRow row, Function<@Nullable Object, T> convert) {
    if (evaluator == null) {
      evaluator = own()::eval;
    } else if (++calls == INTERPRETED_CALLS) {
      MutableProjection generated = MutableProjection.create(Catalyst.seq(List.of(own())));
      evaluator = input -> generated.apply(input).get(0, planned.dataType());
    }
    return convert.apply(evaluator.apply(row));
  }

  private Expression own() {
    return TaskContext.get() == null ? Unshared.copyOf(planned) : planned;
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
