package io.lanceidx.spark.translate;

import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.convert.SparkValues;
import java.io.Serializable;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** A Catalyst expression of one value. */
record CatalystFunction(OwnExpression expression, ColumnType from, ColumnType to)
    implements Serializable {

  /** The expression as a function of one of its parts. */
  static CatalystFunction of(Expression whole, ColumnType to, Expression part, ColumnType from) {
    return new CatalystFunction(
        new OwnExpression(
            Catalyst.replace(
                whole,
                each ->
                    each.equals(part)
                        ? Optional.of(new BoundReference(0, part.dataType(), true))
                        : Optional.empty())),
        from,
        to);
  }

  Value apply(Value value) {
    return expression.evaluate(value, from, result -> SparkValues.fromCatalyst(result, to));
  }
}
