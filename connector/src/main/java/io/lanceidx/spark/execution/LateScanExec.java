package io.lanceidx.spark.execution;

import io.lanceidx.core.cost.SmallWork;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.CustomExec;
import io.lanceidx.spark.read.AggregateScan;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag$;

/**
 * Waits for scalar subqueries, collects dimensions, and then plans and runs the scan with their
 * values.
 */
public final class LateScanExec extends CustomExec {
  private static final long serialVersionUID = 1L;

  private final scala.collection.immutable.List<Attribute> output;
  private final LateQuery query;
  private final scala.collection.immutable.List<Expression> scalars;

  private final DimensionBudget budget;
  private scala.collection.immutable.@Nullable Map<String, SQLMetric> metrics;
  private transient @Nullable AggregateScan bound;

  public LateScanExec(
      scala.collection.Seq<Attribute> output,
      LateQuery query,
      scala.collection.Seq<Expression> scalars,
      scala.collection.Seq<SparkPlan> dimensions,
      DimensionBudget budget) {
    super(output, query, scalars, dimensions, budget);
    this.output = output.toList();
    this.query = query;
    this.scalars = scalars.toList();

    this.budget = budget;
  }

  Optional<SmallWork> smallWork() {
    return query.planned().smallWork();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return scan()
        .<RDD<InternalRow>>map(scan -> new ScanRdd(sparkContext(), scan, metrics()))
        .orElseGet(() -> sparkContext().emptyRDD(ClassTag$.MODULE$.apply(InternalRow.class)));
  }

  /** Empty if the dimensions are too large. The {@link JoinFallbackExec} above then takes over. */
  Optional<AggregateScan> scan() {
    prepare();
    waitForSubqueries();
    synchronized (query) {
      if (bound == null) {
        List<List<InternalRow>> rows =
            Catalyst.list(children()).stream()
                .flatMap(dimension -> budget.collect(dimension).stream())
                .toList();
        Object[] values =
            Catalyst.list(scalars).stream()
                .map(scalar -> scalar.eval(InternalRow.empty()))
                .toArray();
        bound = budget.isSpent() ? null : query.bind(new GenericInternalRow(values), rows);
      }
      return Optional.ofNullable(bound).filter(any -> !budget.isSpent());
    }
  }

  @Override
  public synchronized scala.collection.immutable.Map<String, SQLMetric> metrics() {
    if (metrics == null) {
      metrics = ScanRdd.newMetrics(sparkContext());
    }
    return metrics;
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }
}
