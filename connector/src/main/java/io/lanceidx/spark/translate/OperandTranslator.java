package io.lanceidx.spark.translate;

import io.lanceidx.core.query.Operand;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.convert.SparkValues;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Subtract;

/**
 * Translates the argument of an aggregate function to arithmetic that a reader works out on
 * primitive arrays.
 */
public record OperandTranslator(Conditions conditions) {
  private static final int MOST_DEPTH = 16;

  private static final Map<Class<?>, Operand.Arithmetic.Sign> SIGNS =
      Map.of(
          Add.class, Operand.Arithmetic.Sign.PLUS,
          Subtract.class, Operand.Arithmetic.Sign.MINUS,
          Multiply.class, Operand.Arithmetic.Sign.TIMES,
          Divide.class, Operand.Arithmetic.Sign.DIVIDE);

  private static final Set<ColumnType> ARITHMETIC_TYPES =
      Set.of(
          ColumnType.Scalar.INT,
          ColumnType.Scalar.LONG,
          ColumnType.Scalar.FLOAT,
          ColumnType.Scalar.DOUBLE);

  /** One operator of Spark's, with its sides bound to fields 0 and 1. */
  private record SparksOperator(Expression operator, ColumnType type)
      implements Operand.Arithmetic.Exceptional {
    @Override
    public Value apply(Value left, Value right) {
      GenericInternalRow row = new GenericInternalRow(2);
      row.update(0, SparkValues.toCatalyst(left, type));
      row.update(1, SparkValues.toCatalyst(right, type));
      return SparkValues.fromCatalyst(operator.eval(row), type);
    }
  }

  /** A scalar column, or arithmetic on at least one. */
  public Optional<Operand> of(Expression argument) {
    return of(argument, 0).filter(operand -> operand.columns().findAny().isPresent());
  }

  private Optional<Operand> of(Expression part, int depth) {
    Optional<Column> column = conditions.columnOf(part);
    if (column.isPresent() || depth > MOST_DEPTH) {
      return column.filter(stored -> stored.type().isOrdered()).map(Operand.Stored::new);
    }
    ColumnType type =
        SparkTypes.scalarOf(part.dataType()).filter(ARITHMETIC_TYPES::contains).orElse(null);
    if (type == null) {
      return Optional.empty();
    }
    if (part instanceof Literal literal && literal.value() != null) {
      return Optional.of(
          new Operand.Constant(SparkValues.fromCatalyst(literal.value(), type), type));
    }
    if (part instanceof Cast cast) {
      return of(cast.child(), depth + 1)
          .filter(narrow -> widens(narrow.type(), type))
          .map(narrow -> new Operand.Widened(narrow, type));
    }
    Operand.Arithmetic.Sign sign = SIGNS.get(part.getClass());
    if (sign == null || !(part instanceof BinaryArithmetic operator) || skipsAnError(operator)) {
      return Optional.empty();
    }
    Expression bound =
        part.withNewChildren(
            Catalyst.seq(
                List.<Expression>of(
                    new BoundReference(0, part.dataType(), false),
                    new BoundReference(1, part.dataType(), false))));
    return of(operator.left(), depth + 1)
        .flatMap(
            left ->
                of(operator.right(), depth + 1)
                    .map(
                        right ->
                            new Operand.Arithmetic(
                                sign, left, right, new SparksOperator(bound, type))));
  }

  /** Where its divisor is zero, try_divide does not work out its dividend, which may throw. */
  private static boolean skipsAnError(BinaryArithmetic operator) {
    return operator instanceof Divide
        && !operator.equals(new Divide(operator.left(), operator.right()))
        && operator.left().exists(part -> part instanceof BinaryArithmetic);
  }

  /** Whether the cast can't fail, and for integers loses nothing. */
  static boolean widens(ColumnType from, ColumnType to) {
    return to == ColumnType.Scalar.DOUBLE
        ? from.isIntegral() || from.isFloating()
        : from.isIntegral() && to.isIntegral() && from.estimatedWidth() <= to.estimatedWidth();
  }
}
