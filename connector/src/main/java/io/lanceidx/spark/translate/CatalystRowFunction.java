package io.lanceidx.spark.translate;

import io.lanceidx.core.query.Operand;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.convert.SparkValues;
import java.math.RoundingMode;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;

/** A Catalyst expression of several values. */
record CatalystRowFunction(
    OwnExpression expression, List<ColumnType> from, ColumnType to, String sql)
    implements Operand.Computed.RowFunction {
  @Override
  public Value apply(Value[] inputs) {
    GenericInternalRow row = new GenericInternalRow(inputs.length);
    for (int field = 0; field < inputs.length; field++) {
      row.update(field, SparkValues.toCatalyst(inputs[field], from.get(field)));
    }
    Value value = expression.evaluate(row, result -> SparkValues.fromCatalyst(result, to));
    // A literal can have fewer decimal places than its type.
    return value instanceof Value.Decimal decimal && to instanceof ColumnType.Decimal type
        ? new Value.Decimal(decimal.value().setScale(type.scale(), RoundingMode.HALF_UP))
        : value;
  }

  @Override
  public boolean mayThrow() {
    return !Catalyst.cannotFail(expression.planned());
  }

  @Override
  public String toString() {
    return sql;
  }
}
