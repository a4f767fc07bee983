package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.CustomExec;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Answers {@code collect} on the driver. For anything that needs an RDD, and for work that outruns
 * its budget, it runs its child as usual. Planning and EXPLAIN run nothing.
 */
public final class DriverAnswerExec extends CustomExec {
  private static final long serialVersionUID = 1L;

  public DriverAnswerExec(SparkPlan child) {
    super(child);
  }

  @Override
  public InternalRow[] executeCollect() {
    return first(Integer.MAX_VALUE).orElseGet(child()::executeCollect);
  }

  /** This is how Spark runs a scalar subquery. */
  @Override
  public InternalRow[] executeTake(int rows) {
    return first(rows).orElseGet(() -> child().executeTake(rows));
  }

  /** This is how Spark runs the child of a broadcast. */
  @Override
  public scala.Tuple2<Object, scala.collection.Iterator<InternalRow>> executeCollectIterator() {
    return first(Integer.MAX_VALUE)
        .map(
            rows ->
                new scala.Tuple2<Object, scala.collection.Iterator<InternalRow>>(
                    (long) rows.length, Catalyst.iterator(List.of(rows).iterator())))
        .orElseGet(child()::executeCollectIterator);
  }

  private Optional<InternalRow[]> first(int most) {
    return DriverRun.of(child())
        .map(rows -> asUnsafeRows(rows.subList(0, Math.min(most, rows.size()))));
  }

  /** Spark's own nodes give no other kind. */
  private InternalRow[] asUnsafeRows(List<InternalRow> rows) {
    UnsafeProjection projection = RowSteps.toUnsafeRows(Catalyst.list(output()));
    return rows.stream().map(row -> projection.apply(row).copy()).toArray(InternalRow[]::new);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child().execute();
  }

  @Override
  public String nodeName() {
    return "AnswerOnDriver";
  }
}
