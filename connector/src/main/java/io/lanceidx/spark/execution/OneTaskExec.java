package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.CustomExec;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Spark's {@code Coalesce 1}, for a child that has one partition already. Coalescing would keep
 * only the host of the task's preferred executor, and so send it to a cold cache.
 */
public final class OneTaskExec extends CustomExec {
  private static final long serialVersionUID = 1L;

  public OneTaskExec(SparkPlan child) {
    super(child);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    RDD<InternalRow> rows = child().execute();
    return rows.getNumPartitions() == 1 ? rows : new CoalesceExec(1, child()).execute();
  }

  @Override
  public Partitioning outputPartitioning() {
    return SinglePartition$.MODULE$;
  }
}
