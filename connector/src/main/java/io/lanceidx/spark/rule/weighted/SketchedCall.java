package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.sketch.ApproximatePercentiles;
import io.lanceidx.spark.sketch.DistinctEstimate;
import io.lanceidx.spark.sketch.MergingSketch;
import io.lanceidx.spark.sketch.Moments;
import io.lanceidx.spark.sketch.Percentiles;
import io.lanceidx.spark.translate.KeyFinder;
import io.lanceidx.spark.translate.OperandTranslator;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.ApproximatePercentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.CentralMomentAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.Corr;
import org.apache.spark.sql.catalyst.expressions.aggregate.CovPopulation;
import org.apache.spark.sql.catalyst.expressions.aggregate.Covariance;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.HyperLogLogPlusPlus;
import org.apache.spark.sql.catalyst.expressions.aggregate.PearsonCorrelation;
import org.apache.spark.sql.catalyst.expressions.aggregate.Percentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.StddevPop;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;

/**
 * One of Spark's functions as a {@link MergingSketch}.
 *
 * @param form the function's result, from that of the sketch
 */
record SketchedCall(
    MergingSketch sketch, List<Expression> arguments, UnaryOperator<Expression> form) {
  static Optional<SketchedCall> of(AggregateFunction function) {
    List<Expression> arguments = Catalyst.list(function.children());
    if (function instanceof DeclarativeAggregate declared) {
      return ofMoments(declared, arguments);
    }
    ColumnType type =
        arguments.isEmpty() ? null : SparkTypes.orderedOf(arguments.get(0).dataType()).orElse(null);
    if (type == null) {
      return Optional.empty();
    }
    Expression value = arguments.get(0);
    if (function instanceof HyperLogLogPlusPlus estimate) {
      return Optional.of(
          new SketchedCall(
              new DistinctEstimate(estimate.relativeSD(), type), List.of(value), Catalyst::orZero));
    }
    if (function instanceof ApproximatePercentile) {
      Expression alone =
          function.withNewChildren(
              Catalyst.seq(
                  Stream.concat(
                          Stream.of(new BoundReference(0, value.dataType(), true)),
                          arguments.stream().skip(1))
                      .toList()));
      return Optional.of(
          new SketchedCall(
              new ApproximatePercentiles((ApproximatePercentile) alone, type),
              List.of(value),
              result -> result));
    }
    if (function instanceof Percentile exact
        && value.dataType() instanceof NumericType
        && exact.equals(new Percentile(value, exact.percentageExpression()))) {
      Object shares = exact.percentageExpression().eval(InternalRow.empty());
      List<Double> all =
          shares instanceof ArrayData array
              ? Arrays.stream(array.toDoubleArray()).boxed().toList()
              : List.of((Double) shares);
      return Optional.of(
              new SketchedCall(
                  new Percentiles(all, shares instanceof ArrayData),
                  List.of(Catalyst.cast(value, DataTypes.DoubleType)),
                  result -> result))
          .filter(any -> !all.isEmpty());
    }
    return Optional.empty();
  }

  /**
   * Any function that keeps the same state as one of Spark's in the same way, whatever it makes of
   * it. Deequ has such.
   */
  private static Optional<SketchedCall> ofMoments(
      DeclarativeAggregate function, List<Expression> arguments) {
    Stream<DeclarativeAggregate> known =
        function instanceof CentralMomentAgg
            ? Stream.of(new StddevPop(arguments.get(0)))
            : function instanceof Covariance || function instanceof PearsonCorrelation
                ? Stream.of(
                    new CovPopulation(arguments.get(0), arguments.get(1)),
                    new Corr(arguments.get(0), arguments.get(1)))
                : Stream.empty();
    return known
        .filter(own -> stepsOf(own).equals(stepsOf(function)))
        .findFirst()
        .map(
            own ->
                new SketchedCall(
                    new Moments(arguments.size()),
                    arguments,
                    moments ->
                        WeightedForms.finish(function, name -> Moments.field(moments, name))));
  }

  private static List<Expression> stepsOf(DeclarativeAggregate function) {
    List<AttributeReference> state = Catalyst.list(function.aggBufferAttributes());
    return Stream.of(function.initialValues(), function.updateExpressions())
        .flatMap(steps -> Catalyst.list(steps).stream())
        .map(
            step ->
                Catalyst.replace(
                    step,
                    part ->
                        Optional.of(part)
                            .filter(state::contains)
                            .map(
                                field ->
                                    new BoundReference(
                                        state.indexOf(field), field.dataType(), false))))
        .toList();
  }

  /**
   * The same on values that come with their counts, where the function has no such form of its own.
   */
  Optional<BinaryOperator<Expression>> weighted() {
    if (sketch instanceof ApproximatePercentiles percentiles) {
      return Optional.of(
          (value, weight) ->
              Catalyst.aggregate(new WeightedApproximatePercentiles(percentiles), value, weight));
    }
    return sketch.equals(new Moments(1))
        ? Optional.of(
            (value, weight) -> form.apply(Catalyst.aggregate(new WeightedMoments(), value, weight)))
        : Optional.empty();
  }

  /**
   * Empty where the counts of its argument's few values serve better, or a reader can't work it
   * out.
   */
  Optional<FoldedCall> folded(UnaryOperator<Expression> filtered, KeyFinder keys, Demand demand) {
    OperandTranslator translator = new OperandTranslator(keys.conditions());
    List<Operand> operands =
        arguments.stream()
            .flatMap(argument -> translator.of(filtered.apply(argument)).stream())
            .toList();
    if (operands.size() < arguments.size()
        || !operands.stream()
            .allMatch(
                operand ->
                    Numbers.fitBits(operand.type())
                        || (operand instanceof Operand.Stored
                            && sketch instanceof DistinctEstimate))) {
      return Optional.empty();
    }
    // Spark works out the second argument only where the first is not NULL.
    if (operands.size() == 2 && !arguments.stream().allMatch(Catalyst::cannotFail)) {
      return Optional.empty();
    }
    Operand operand =
        operands.size() == 1 ? operands.get(0) : new Operand.Pair(operands.get(0), operands.get(1));
    boolean isCounted =
        operands.size() == 1
            && keys.hasFewValues(operand)
            && (demand.groups().isEmpty() || !(sketch instanceof Moments));
    // An exact percentile keeps each row, and a join can repeat those any number of times.
    return isCounted
            || (sketch instanceof Percentiles
                && !(demand.additions().isEmpty() && keys.planner().holdsAllRows()))
        ? Optional.empty()
        : Optional.of(
            new FoldedCall(
                List.of(new Aggregate(Aggregate.Kind.SKETCH, operand, sketch)),
                results -> form.apply(results.get(0))));
  }
}
