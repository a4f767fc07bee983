package io.lanceidx.spark.rule.catalyst;

import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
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

/** Spark's own code to start, update and finish one group of an aggregate, outside a task. */
public final class AggregateSteps {
  private AggregateSteps() {}

  /**
   * An iterator over no rows, for its methods. Java can't extend their class, and this subclass is
   * the one that needs no task. Its constructor ends in one metric or, from Spark 4.3, in two.
   */
  public static AggregationIterator of(HashAggregateExec plan) {
    Function2<Seq<Expression>, Seq<Attribute>, MutableProjection> projections =
        (results, inputs) -> new InterpretedMutableProjection(results.toList(), inputs.toList());
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                0,
                unshared(plan.groupingExpressions()),
                plan.inputAttributes(),
                Catalyst.seq(List.<InternalRow>of()).iterator(),
                unshared(plan.aggregateExpressions()),
                plan.aggregateAttributes(),
                plan.initialInputBufferOffset(),
                unshared(plan.resultExpressions()),
                projections));
    Constructor<?> constructor = SortBasedAggregationIterator.class.getConstructors()[0];
    while (arguments.size() < constructor.getParameterCount()) {
      arguments.add(new SQLMetric("sum", 0));
    }
    try {
      return (AggregationIterator) constructor.newInstance(arguments.toArray());
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("Can't start Spark's aggregate on the driver.", failure);
    }
  }

  private static <T> Seq<T> unshared(Seq<T> expressions) {
    return Catalyst.seq(Unshared.copyOf(Catalyst.list(expressions)));
  }
}
