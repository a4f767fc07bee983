package io.lanceidx.spark.convert;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.Count;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.aggregate.Max;
import org.apache.spark.sql.connector.expressions.aggregate.Min;
import org.apache.spark.sql.connector.expressions.aggregate.Sum;

/**
 * The engine's aggregates as Spark knows them: as a call in a Catalyst plan, which the optimizer
 * rule sees, and as the V2 function that Spark then offers to the scan builder.
 */
public final class SparkAggregates {
  private record Form(
      Class<? extends AggregateFunction> called,
      Class<? extends AggregateFunc> offered,
      Repeats repeats) {}

  private enum Repeats {
    COUNTED,
    DISTINCT
  }

  private SparkAggregates() {}

  private static Form formOf(Aggregate.Kind kind) {
    return switch (kind) {
      case COUNT_ROWS ->
          new Form(
              org.apache.spark.sql.catalyst.expressions.aggregate.Count.class,
              CountStar.class,
              Repeats.COUNTED);
      case COUNT_VALUES ->
          new Form(
              org.apache.spark.sql.catalyst.expressions.aggregate.Count.class,
              Count.class,
              Repeats.COUNTED);
      case COUNT_DISTINCT ->
          new Form(
              org.apache.spark.sql.catalyst.expressions.aggregate.Count.class,
              Count.class,
              Repeats.DISTINCT);
      case MIN ->
          new Form(
              org.apache.spark.sql.catalyst.expressions.aggregate.Min.class,
              Min.class,
              Repeats.COUNTED);
      case MAX ->
          new Form(
              org.apache.spark.sql.catalyst.expressions.aggregate.Max.class,
              Max.class,
              Repeats.COUNTED);
      case SKETCH -> throw new IllegalArgumentException("Spark offers no sketch.");
      case SUM, CHECKED_SUM, EXACT_SUM, SUM_OVERFLOWS ->
          new Form(
              org.apache.spark.sql.catalyst.expressions.aggregate.Sum.class,
              Sum.class,
              Repeats.COUNTED);
    };
  }

  /** Whether Spark's V2 pushdown can merge the partial results of several tasks. */
  public static boolean sparkMerges(Aggregate aggregate) {
    return switch (aggregate.kind()) {
      case COUNT_ROWS, COUNT_VALUES, MIN, MAX, SUM, CHECKED_SUM, EXACT_SUM, SUM_OVERFLOWS -> true;
      case COUNT_DISTINCT, SKETCH -> false;
    };
  }

  /** Whether the scan gives Spark's result for a column of this type. */
  private static boolean isExact(Aggregate.Kind kind, ColumnType type) {
    return switch (kind) {
      case COUNT_ROWS, COUNT_VALUES, COUNT_DISTINCT, MIN, MAX -> type.isOrdered();
      // The API does not say whether an overflow should fail, wrap or give NULL; it offers AVG as
      // such a sum; and it casts a partial decimal sum back to the column's type.
      case SUM -> type.isFloating() || (type.isIntegral() && type != ColumnType.Scalar.LONG);
      case CHECKED_SUM, EXACT_SUM, SUM_OVERFLOWS, SKETCH ->
          false; // Its type is not that of Spark's sum.
    };
  }

  /** The aggregate that a Catalyst call of this column is. */
  public static Optional<Aggregate> ofCall(AggregateExpression call, Column column) {
    return call.filter().isEmpty()
        ? find(
            form -> form.called() == call.aggregateFunction().getClass(),
            call.isDistinct() ? Repeats.DISTINCT : Repeats.COUNTED,
            column)
        : Optional.empty();
  }

  /** The grouping that Spark offers. */
  public static Outcome<Grouping> ofOffer(Aggregation offer, TableColumns columns) {
    return Outcome.<Expression, GroupKey>all(
            List.of(offer.groupByExpressions()),
            key ->
                columns
                    .of(key)
                    .require(
                        column -> column.type().isOrdered(), key.describe() + " is not a scalar")
                    .map(GroupKey.ByValue::new))
        .flatMap(
            keys ->
                Outcome.all(
                        List.of(offer.aggregateExpressions()),
                        function -> ofOffer(function, columns))
                    .map(aggregates -> new Grouping(keys, aggregates)));
  }

  private static Outcome<Aggregate> ofOffer(AggregateFunc function, TableColumns columns) {
    if (function instanceof CountStar) {
      return Outcome.accepted(Aggregate.COUNT_ROWS);
    }
    boolean distinct =
        (function instanceof Count count && count.isDistinct())
            || (function instanceof Sum sum && sum.isDistinct());
    Optional<Column> argument =
        function.children().length == 1
            ? columns.of(function.children()[0]).toOptional()
            : Optional.empty();
    return argument
        .flatMap(
            column ->
                find(
                    form -> form.offered() == function.getClass(),
                    distinct ? Repeats.DISTINCT : Repeats.COUNTED,
                    column))
        .map(Outcome::accepted)
        .orElseGet(
            () -> Outcome.declined(function.describe() + " is not answered by the scan itself"));
  }

  private static Optional<Aggregate> find(
      java.util.function.Predicate<Form> matches, Repeats repeats, Column column) {
    return Arrays.stream(Aggregate.Kind.values())
        .filter(kind -> kind != Aggregate.Kind.COUNT_ROWS && isExact(kind, column.type()))
        .filter(kind -> formOf(kind).repeats() == repeats && matches.test(formOf(kind)))
        .map(kind -> kind.of(column))
        .findFirst();
  }
}
