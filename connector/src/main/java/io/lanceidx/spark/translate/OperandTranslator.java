package io.lanceidx.spark.translate;

import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.convert.SparkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataTypes;

/**
 * Translates an expression of a table's numbers, dates and times to one that a reader works out
 * itself.
 */
public record OperandTranslator(Conditions conditions) {
  private static final int MOST_DEPTH = 16;

  /** A scalar column, or an expression of columns, conditions and constants. */
  public Optional<Operand> of(Expression argument) {
    Optional<Column> column = conditions.columnOf(argument);
    return column.isPresent()
        ? column.filter(stored -> stored.type().isOrdered()).map(Operand.Stored::new)
        : computed(argument).map(Operand.class::cast);
  }

  Optional<Operand.Computed> computed(Expression whole) {
    ColumnType type =
        SparkTypes.orderedOf(whole.dataType())
            .filter(result -> Numbers.fitBits(result) || result instanceof ColumnType.Decimal)
            .orElse(null);
    if (type == null
        || isDeeperThan(MOST_DEPTH, whole)
        || !Catalyst.isPure(whole)
        || Catalyst.hasUsersCode(whole)) {
      return Optional.empty();
    }
    List<Operand> inputs = new ArrayList<>();
    Expression bound =
        whole.mapChildren(
            child ->
                Catalyst.replace(
                    child,
                    part ->
                        inputOf(part)
                            .map(
                                input -> {
                                  if (!inputs.contains(input)) {
                                    inputs.add(input);
                                  }
                                  return new BoundReference(
                                      inputs.indexOf(input), part.dataType(), true);
                                })));
    if (bound.references().nonEmpty()) {
      return Optional.empty();
    }
    Operand.Computed.RowFunction exact =
        new CatalystRowFunction(
            new OwnExpression(bound),
            inputs.stream().map(Operand::type).toList(),
            type,
            Catalyst.prettySql(whole));
    return Optional.of(
        new Operand.Computed(List.copyOf(inputs), Terms.of(bound).orElse(null), exact, type));
  }

  private Optional<Operand> inputOf(Expression part) {
    Optional<Column> column = conditions.columnOf(part);
    if (column.isPresent()
        || !part.dataType().equals(DataTypes.BooleanType)
        || part.references().isEmpty()) {
      return column.filter(stored -> Numbers.fitBits(stored.type())).map(Operand.Stored::new);
    }
    return conditions
        .translate(part)
        .toOptional()
        .filter(test -> !test.mayThrow() && test.columnsTestedRowByRow().isEmpty())
        .map(test -> new Operand.Holds(new GroupKey.ByTruth(test)));
  }

  private static boolean isDeeperThan(int depth, Expression tree) {
    return depth < 0 || tree.children().exists(child -> isDeeperThan(depth - 1, child));
  }

  /** Whether the cast can't fail, and for integers loses nothing. */
  static boolean widens(ColumnType from, ColumnType to) {
    return to == ColumnType.Scalar.DOUBLE
        ? from.isIntegral() || from.isFloating()
        : from.isIntegral() && to.isIntegral() && from.estimatedWidth() <= to.estimatedWidth();
  }
}
