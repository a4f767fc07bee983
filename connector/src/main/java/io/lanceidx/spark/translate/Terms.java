package io.lanceidx.spark.translate;

import io.lanceidx.core.query.Operator;
import io.lanceidx.core.query.Term;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.convert.SparkValues;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;

/**
 * Translates a bound expression to arithmetic on primitive arrays, if it is made of the common
 * operators alone.
 */
final class Terms {
  private static final Map<Class<?>, Term.Sign> SIGNS =
      Map.of(
          Add.class,
          Term.Sign.PLUS,
          Subtract.class,
          Term.Sign.MINUS,
          Multiply.class,
          Term.Sign.TIMES,
          Divide.class,
          Term.Sign.DIVIDE);

  /**
   * Up to here, dividing an unscaled value by a power of ten gives the double that is nearest to
   * the decimal.
   */
  private static final long GREATEST_EXACT_DOUBLE = (1L << 52) - 1;

  private Terms() {}

  static Optional<Term> of(Expression part) {
    // With no more decimal places than this, any long fits the widest decimal.
    return typeOf(part)
        .filter(type -> scaleOf(type) >= 0 && scaleOf(type) <= Numbers.MOST_DECIMAL_DIGITS)
        .flatMap(type -> of(part, type));
  }

  private static Optional<Term> of(Expression part, ColumnType type) {
    if (part instanceof BoundReference input) {
      return Optional.of(new Term.Input(input.ordinal()));
    }
    if (part instanceof Literal literal) {
      return constant(SparkValues.fromCatalyst(literal.value(), type), type);
    }
    List<Term> operands = new ArrayList<>();
    for (Expression child : Catalyst.list(part.children())) {
      of(child).ifPresent(operands::add);
    }
    if (operands.isEmpty() || operands.size() < part.children().size()) {
      return Optional.empty();
    }
    List<ColumnType> types =
        Catalyst.list(part.children()).stream().map(child -> typeOf(child).orElseThrow()).toList();
    if (part instanceof Cast) {
      return cast(operands.get(0), types.get(0), type);
    }
    if (part instanceof UnscaledValue) {
      return Optional.of(operands.get(0));
    }
    if (part instanceof If || part instanceof CaseWhen) {
      return Optional.of(choice(operands));
    }
    if (part instanceof Coalesce) {
      return operands.stream().reduce(Term.Fallback::new);
    }
    if (part instanceof BinaryComparison comparison) {
      return Operator.of(comparison.symbol())
          .filter(
              operator -> operator != Operator.NULL_SAFE_EQUAL && types.get(0).equals(types.get(1)))
          .map(
              operator ->
                  new Term.Comparison(operator, operands.get(0), operands.get(1), types.get(0)));
    }
    return Optional.ofNullable(SIGNS.get(part.getClass()))
        .flatMap(sign -> arithmetic(sign, operands, types, type));
  }

  private static Optional<ColumnType> typeOf(Expression part) {
    return SparkTypes.orderedOf(part.dataType())
        .filter(type -> Numbers.fitBits(type) || type instanceof ColumnType.Decimal);
  }

  private static Optional<Term> constant(Value value, ColumnType type) {
    if (value instanceof Value.Decimal decimal) {
      BigInteger unscaled =
          decimal.value().setScale(scaleOf(type), RoundingMode.HALF_UP).unscaledValue();
      return unscaled.bitLength() < Long.SIZE
          ? Optional.of(new Term.Constant(unscaled.longValue()))
          : Optional.empty();
    }
    return Optional.of(value.isNull() ? new Term.Null() : new Term.Constant(Numbers.toBits(value)));
  }

  /** The operands are conditions and their results in turn, and perhaps one for all other rows. */
  private static Term choice(List<Term> operands) {
    if (operands.size() < 2) {
      return operands.isEmpty() ? new Term.Null() : operands.get(0);
    }
    return new Term.Choice(
        operands.get(0), operands.get(1), choice(operands.subList(2, operands.size())));
  }

  private static Optional<Term> cast(Term value, ColumnType from, ColumnType to) {
    if (from.isFloating() || (from == ColumnType.Scalar.BOOLEAN && to.isIntegral())) {
      return from.isFloating() && to != ColumnType.Scalar.DOUBLE
          ? Optional.empty()
          : Optional.of(value);
    }
    if (to == ColumnType.Scalar.DOUBLE && from.isIntegral()) {
      return Optional.of(new Term.ToDouble(value));
    }
    if (to == ColumnType.Scalar.DOUBLE && from instanceof ColumnType.Decimal decimal) {
      return Optional.of(
          new Term.Real(
              Term.Sign.DIVIDE,
              new Term.ToDouble(scaled(value, 0, GREATEST_EXACT_DOUBLE)),
              new Term.Constant(Numbers.toBits(Value.of((double) powerOfTen(decimal.scale())))),
              to));
    }
    if (!isExact(from) || !isExact(to)) {
      return Optional.empty();
    }
    int places = scaleOf(to) - scaleOf(from);
    if (places >= 0) {
      return Optional.of(scaled(value, places, greatestOf(to)));
    }
    // A cast to an integer cuts off where one to a decimal rounds.
    return to.isIntegral()
        ? Optional.empty()
        : Optional.of(
            new Term.Whole(
                Term.Sign.DIVIDE, value, new Term.Constant(powerOfTen(-places)), greatestOf(to)));
  }

  /** Not where Spark gives up decimal places of a sum or a product to stay within 38 digits. */
  private static Optional<Term> arithmetic(
      Term.Sign sign, List<Term> operands, List<ColumnType> types, ColumnType type) {
    if (type.isFloating()) {
      return Optional.of(new Term.Real(sign, operands.get(0), operands.get(1), type));
    }
    int left = scaleOf(types.get(0));
    int right = scaleOf(types.get(1));
    if (sign == Term.Sign.DIVIDE) {
      int places = scaleOf(type) - left + right;
      return type instanceof ColumnType.Decimal
              && places >= 0
              && places <= Numbers.MOST_DECIMAL_DIGITS
          ? Optional.of(
              new Term.Whole(
                  sign,
                  scaled(operands.get(0), places, Long.MAX_VALUE),
                  operands.get(1),
                  greatestOf(type)))
          : Optional.empty();
    }
    int scale = sign == Term.Sign.TIMES ? left + right : Math.max(left, right);
    if (!isExact(type) || scale != scaleOf(type)) {
      return Optional.empty();
    }
    return Optional.of(
        sign == Term.Sign.TIMES
            ? new Term.Whole(sign, operands.get(0), operands.get(1), greatestOf(type))
            : new Term.Whole(
                sign,
                scaled(operands.get(0), scale - left, Long.MAX_VALUE),
                scaled(operands.get(1), scale - right, Long.MAX_VALUE),
                greatestOf(type)));
  }

  private static Term scaled(Term value, int places, long greatest) {
    return places == 0 && greatest == Long.MAX_VALUE
        ? value
        : new Term.Whole(Term.Sign.TIMES, value, new Term.Constant(powerOfTen(places)), greatest);
  }

  private static boolean isExact(ColumnType type) {
    return type.isIntegral() || type instanceof ColumnType.Decimal;
  }

  private static int scaleOf(ColumnType type) {
    return type instanceof ColumnType.Decimal decimal ? decimal.scale() : 0;
  }

  private static long greatestOf(ColumnType type) {
    if (type instanceof ColumnType.Decimal decimal) {
      return Numbers.fitBits(type) ? powerOfTen(decimal.precision()) - 1 : Long.MAX_VALUE;
    }
    return Numbers.greatestOf(type);
  }

  private static long powerOfTen(int exponent) {
    return BigInteger.TEN.pow(exponent).longValueExact();
  }
}
