package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.CustomExec;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.SparkPlan;

/** Runs a {@link JoinFallback}. */
public final class JoinFallbackExec extends CustomExec {
  private static final long serialVersionUID = 1L;

  private final DimensionBudget budget;

  public JoinFallbackExec(SparkPlan child, DimensionBudget budget) {
    super(child, budget);
    this.budget = budget;
  }

  /** The child has collected its dimensions by the time that it has its RDD. */
  @Override
  public RDD<InternalRow> doExecute() {
    RDD<InternalRow> rows = budget.isSpent() ? null : child().execute();
    if (rows != null && !budget.isSpent()) {
      return rows;
    }
    return Catalyst.rowsOf(
        session(),
        isOnePartition() ? new Repartition(1, true, budget.fallback()) : budget.fallback());
  }

  @Override
  public Partitioning outputPartitioning() {
    return isOnePartition() ? SinglePartition$.MODULE$ : new UnknownPartitioning(0);
  }

  private boolean isOnePartition() {
    return child().outputPartitioning() instanceof SinglePartition$;
  }
}
