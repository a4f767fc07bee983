package io.lanceidx.spark.compat;

import java.lang.reflect.Parameter;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InterpretedMutableProjection;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.execution.aggregate.AggregationIterator;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortBasedAggregationIterator;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.Function2;
import scala.collection.Seq;

/**
 * Spark's own code to start, update and finish one group of an aggregate, outside a task. That is
 * an iterator over no rows, for its methods. Java can't extend their class, and one subclass needs
 * no task.
 */
public final class AggregateSteps {
  private static final Function2<Seq<Expression>, Seq<Attribute>, MutableProjection> PROJECTIONS =
      (results, inputs) -> new InterpretedMutableProjection(results.toList(), inputs.toList());

  /** By the names of the constructor's parameters. All its others are metrics. */
  private static final Map<String, Function<HashAggregateExec, Object>> ARGUMENTS =
      Map.of(
          "partIndex",
          plan -> 0,
          "groupingExpressions",
          plan -> unshared(plan.groupingExpressions()),
          "valueAttributes",
          HashAggregateExec::inputAttributes,
          "inputIterator",
          plan -> Catalyst.seq(List.<InternalRow>of()).iterator(),
          "aggregateExpressions",
          plan -> unshared(plan.aggregateExpressions()),
          "aggregateAttributes",
          HashAggregateExec::aggregateAttributes,
          "initialInputBufferOffset",
          HashAggregateExec::initialInputBufferOffset,
          "resultExpressions",
          plan -> unshared(plan.resultExpressions()),
          "newMutableProjection",
          plan -> PROJECTIONS);

  private AggregateSteps() {}

  public static AggregationIterator of(HashAggregateExec plan) {
    return PlanCopies.construct(
        SortBasedAggregationIterator.class,
        parameters()
            .map(
                parameter ->
                    ARGUMENTS
                        .getOrDefault(parameter.getName(), any -> new SQLMetric("sum", 0))
                        .apply(plan))
            .toArray());
  }

  static boolean canBeMade() {
    return parameters()
        .filter(parameter -> parameter.getType() != SQLMetric.class)
        .map(Parameter::getName)
        .collect(Collectors.toSet())
        .equals(ARGUMENTS.keySet());
  }

  private static Stream<Parameter> parameters() {
    return Stream.of(PlanCopies.constructorOf(SortBasedAggregationIterator.class).getParameters());
  }

  private static <T> Seq<T> unshared(Seq<T> expressions) {
    return Catalyst.seq(Unshared.copyOf(Catalyst.list(expressions)));
  }
}
