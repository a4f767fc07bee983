package io.lanceidx.spark.rule.weighted;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.aggregate.IndexAggregateEvaluator;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.sketch.MergingSketch;
import io.lanceidx.spark.translate.Conditions;
import io.lanceidx.spark.translate.KeyFinder;
import io.lanceidx.spark.translate.OperandTranslator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DecimalType;

/**
 * An aggregate call that the reader folds by group, so that its argument's values never reach
 * Spark.
 *
 * <p>In {@code SUM(CASE WHEN d.holiday THEN price END)} the reader can't test a row, since the
 * condition is on a dimension. So it groups by {@code d.holiday} too, and sums {@code price}. Spark
 * then chooses among those sums.
 *
 * @param conditions those that Spark chooses a branch by; none for most calls
 * @param branches what the reader works out for each condition, and last for all other rows. A
 *     branch that is NULL has nothing; all others have aggregates of the same kinds.
 * @param form the call's result, from the result of each of those over all rows of a group
 */
record FoldedCall(
    List<Expression> conditions,
    List<List<Aggregate>> branches,
    Function<List<Expression>, Expression> form) {
  /** With more digits than this, a sum may not fit the widest decimal. */
  static final int MOST_SAFE_DIGITS = 28;

  FoldedCall(List<Aggregate> aggregates, Function<List<Expression>, Expression> form) {
    this(List.of(), List.of(aggregates), form);
  }

  static Optional<FoldedCall> of(AggregateExpression call, KeyFinder keys, Demand demand) {
    AggregateFunction function = call.aggregateFunction();
    UnaryOperator<Expression> filtered =
        input -> call.filter().isEmpty() ? input : Catalyst.when(call.filter().get(), input);
    Optional<SketchedCall> sketched =
        call.isDistinct() ? Optional.empty() : SketchedCall.of(function);
    if (sketched.isPresent() || call.isDistinct() || function.children().size() != 1) {
      return sketched.flatMap(sketch -> sketch.folded(filtered, keys, demand));
    }
    Expression argument = filtered.apply(function.children().head());
    if (function instanceof Count && argument instanceof Literal && !argument.nullable()) {
      return Optional.of(count(Aggregate.COUNT_ROWS));
    }
    boolean chooses = argument instanceof If || argument instanceof CaseWhen;
    if (function instanceof Count && chooses) {
      return Optional.empty();
    } // Postings count the rows of each branch.
    OperandTranslator operands = new OperandTranslator(keys.conditions());
    Optional<FoldedCall> whole =
        operands
            .of(argument)
            .filter(operand -> keys.isWorthFolding(argument, operand))
            .flatMap(any -> of(function, argument, operands, demand));
    return whole.isPresent() || !chooses
        ? whole
        : ofChoice(function, Catalyst.list(argument.children()), operands, demand);
  }

  /** {@code COUNT(DISTINCT c)}, for a reader that gives the final answer. */
  static Optional<FoldedCall> ofDistinctCount(AggregateExpression call, Conditions conditions) {
    return conditions
        .aggregateOf(call)
        .filter(count -> count.kind() == Aggregate.Kind.COUNT_DISTINCT)
        .map(FoldedCall::count);
  }

  /** The parts are conditions and their results in turn, and perhaps one for all other rows. */
  private static Optional<FoldedCall> ofChoice(
      AggregateFunction function,
      List<Expression> parts,
      OperandTranslator operands,
      Demand demand) {
    List<Expression> conditions =
        IntStream.range(0, parts.size() / 2).mapToObj(branch -> parts.get(2 * branch)).toList();
    List<List<Aggregate>> branches = new ArrayList<>();
    FoldedCall any = null;
    for (int branch = 0; branch <= conditions.size(); branch++) {
      int position = branch < conditions.size() ? 2 * branch + 1 : 2 * branch;
      Expression result = position < parts.size() ? parts.get(position) : null;
      if (result == null || (result instanceof Literal literal && literal.value() == null)) {
        branches.add(List.of());
        continue;
      }
      FoldedCall folded =
          Catalyst.cannotFail(result) ? of(function, result, operands, demand).orElse(null) : null;
      if (folded == null) {
        return Optional.empty();
      }
      branches.add(folded.aggregates());
      any = result.references().isEmpty() ? any : folded;
    }
    return Optional.ofNullable(any)
        .map(folded -> new FoldedCall(conditions, branches, folded.form))
        .filter(FoldedCall::hasLikeBranches);
  }

  private boolean hasLikeBranches() {
    return branches.stream()
            .filter(branch -> !branch.isEmpty())
            .map(
                branch ->
                    branch.stream()
                        .map(
                            fold ->
                                List.of(fold.kind(), IndexAggregateEvaluator.of(fold).resultType()))
                        .toList())
            .distinct()
            .count()
        == 1;
  }

  private static Optional<FoldedCall> of(
      AggregateFunction function, Expression argument, OperandTranslator operands, Demand demand) {
    if (function instanceof Average mean
        && WeightedForms.hasSessionsOverflowMode(mean)
        && WeightedForms.isAveragedAsDouble(mean)) {
      Expression unscaled = new UnscaledValue(argument);
      return of(new Average(unscaled), unscaled, operands, demand)
          .map(
              folded ->
                  new FoldedCall(
                      folded.aggregates(),
                      results -> WeightedForms.rescaled(mean, folded.form.apply(results))));
    }
    if (function instanceof Sum sum
        && WeightedForms.hasSessionsOverflowMode(sum)
        && WeightedForms.isSummedAsLong(sum)
        && !(argument instanceof Cast)) {
      Expression unscaled = new UnscaledValue(argument);
      return of(new Sum(unscaled), unscaled, operands, demand)
          .map(
              folded ->
                  new FoldedCall(
                      folded.aggregates(),
                      results -> WeightedForms.rescaled(sum, folded.form.apply(results))));
    }
    // An index has the counts of a plain column's values.
    Expression narrow = Catalyst.withoutUpCasts(argument);
    if (function instanceof Sum sum
        && WeightedForms.hasSessionsOverflowMode(sum)
        && argument.dataType() instanceof DecimalType
        && narrow instanceof Attribute
        && !(narrow.dataType() instanceof DecimalType)) {
      return operands
          .of(narrow)
          .map(
              operand ->
                  new FoldedCall(
                      List.of(new Aggregate(Aggregate.Kind.EXACT_SUM, operand)),
                      results -> Catalyst.cast(results.get(0), sum.dataType())));
    }
    return operands.of(argument).flatMap(operand -> of(function, operand, argument, demand));
  }

  private static Optional<FoldedCall> of(
      AggregateFunction function, Operand operand, Expression argument, Demand demand) {
    if (function instanceof Count) {
      return Optional.of(count(new Aggregate(Aggregate.Kind.COUNT_VALUES, operand)));
    }
    ColumnType type = operand.type();
    if (function instanceof Min || function instanceof Max) {
      return Optional.of(
              new FoldedCall(
                  List.of(
                      new Aggregate(
                          function instanceof Min ? Aggregate.Kind.MIN : Aggregate.Kind.MAX,
                          operand)),
                  results -> results.get(0)))
          .filter(any -> operand instanceof Operand.Stored || Numbers.fitBits(type));
    }
    boolean decimal =
        type instanceof ColumnType.Decimal
            && (Numbers.fitBits(type) || operand instanceof Operand.Computed);
    if (!(decimal || type.isIntegral() || type.isFloating())) {
      return Optional.empty();
    }

    boolean joins = !demand.additions().isEmpty();
    boolean longs =
        type == ColumnType.Scalar.LONG
            && !(argument instanceof UnscaledValue small
                && ((DecimalType) small.child().dataType()).precision()
                    <= WeightedForms.MOST_DIGITS_SUMMED_AS_LONG);
    boolean mayOverflow =
        type instanceof ColumnType.Decimal digits
            && digits.precision() > (joins ? Numbers.MOST_DECIMAL_DIGITS : MOST_SAFE_DIGITS);
    if (function instanceof Sum sum && WeightedForms.hasSessionsOverflowMode(sum)) {
      // Without ANSI a sum of longs wraps, in whichever order it is added up.
      boolean mustNotWrap = longs && SQLConf.get().ansiEnabled();
      // A join can make so many rows that even a sum of ints leaves the range of a long.
      boolean checked = type.isIntegral() && joins && SQLConf.get().ansiEnabled();
      Aggregate total =
          new Aggregate(
              decimal || mustNotWrap
                  ? Aggregate.Kind.EXACT_SUM
                  : checked ? Aggregate.Kind.CHECKED_SUM : Aggregate.Kind.SUM,
              operand);
      return Optional.of(
          mayOverflow
              ? new FoldedCall(
                  List.of(total, new Aggregate(Aggregate.Kind.SUM_OVERFLOWS, operand)),
                  results ->
                      WeightedForms.unlessOverflown(
                          results.get(1), Catalyst.cast(results.get(0), sum.dataType())))
              : new FoldedCall(
                  List.of(total),
                  results ->
                      mustNotWrap
                          ? WeightedForms.toLongOrFail(results.get(0))
                          : Catalyst.cast(results.get(0), sum.dataType())));
    }
    if (function instanceof Average mean
        && WeightedForms.hasSessionsOverflowMode(mean)
        && !mayOverflow) {
      return Optional.of(
          new FoldedCall(
              List.of(
                  new Aggregate(
                      decimal || longs || (type.isIntegral() && joins)
                          ? Aggregate.Kind.EXACT_SUM
                          : Aggregate.Kind.SUM,
                      operand),
                  new Aggregate(Aggregate.Kind.COUNT_VALUES, operand)),
              results ->
                  WeightedForms.quotient(mean, results.get(0), Catalyst.orZero(results.get(1)))));
    }
    return Optional.empty();
  }

  private static FoldedCall count(Aggregate aggregate) {
    return new FoldedCall(List.of(aggregate), results -> Catalyst.orZero(results.get(0)));
  }

  /** Those of all branches. */
  List<Aggregate> aggregates() {
    return branches.stream().flatMap(List::stream).toList();
  }

  /** Whether only Spark can finish it. */
  boolean needsSpark() {
    return !conditions.isEmpty() || aggregates().stream().anyMatch(fold -> fold.sketch() != null);
  }

  /** The result where one row has the final results of a group. */
  Expression ofFinal(Function<Aggregate, Expression> field) {
    return form.apply(aggregates().stream().map(field).toList());
  }

  /** The result over partial rows. {@code tests} are its conditions on those rows. */
  Expression ofPartials(Function<Aggregate, Expression> field, List<Expression> tests) {
    List<Aggregate> kinds =
        branches.stream().filter(branch -> !branch.isEmpty()).findFirst().orElseThrow();
    List<Expression> results = new ArrayList<>();
    for (int fold = 0; fold < kinds.size(); fold++) {
      Expression absent = new Literal(null, field.apply(kinds.get(fold)).dataType());
      Expression chosen = absent;
      for (int branch = tests.size(); branch >= 0; branch--) {
        Expression partial =
            branches.get(branch).isEmpty() ? absent : field.apply(branches.get(branch).get(fold));
        chosen = branch == tests.size() ? partial : new If(tests.get(branch), partial, chosen);
      }
      results.add(merged(kinds.get(fold), chosen));
    }
    return form.apply(results);
  }

  /** Spark's aggregate that merges the partial results of one of the reader's. */
  private static Expression merged(Aggregate aggregate, Expression partial) {
    return switch (aggregate.kind()) {
      case COUNT_ROWS, COUNT_VALUES, SUM, CHECKED_SUM, EXACT_SUM -> Catalyst.sum(partial);
      case MIN -> new Min(partial).toAggregateExpression();
      case MAX, SUM_OVERFLOWS -> new Max(partial).toAggregateExpression();
      case SKETCH -> ((MergingSketch) requireNonNull(aggregate.sketch())).over(partial);
      case COUNT_DISTINCT -> throw new IllegalArgumentException("Distinct counts don't add up.");
    };
  }
}
