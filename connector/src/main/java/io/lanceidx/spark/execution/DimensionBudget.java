package io.lanceidx.spark.execution;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.cost.JoinCosts;
import io.lanceidx.spark.compat.Catalyst;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/**
 * The heap that the dimensions of one aggregate may take together, and the plan that takes over if
 * they need more. The planner only guesses their size, so their bytes are counted as they arrive.
 */
public final class DimensionBudget implements Serializable {
  private static final long serialVersionUID = 1L;

  /** For a scan without dimensions. */
  static final DimensionBudget NONE = new DimensionBudget(0, null);

  private final AtomicLong bytesLeft;
  private final transient @Nullable LogicalPlan fallback;

  DimensionBudget(long bytes, @Nullable LogicalPlan fallback) {
    this.bytesLeft = new AtomicLong(bytes);
    this.fallback = fallback;
  }

  boolean isSpent() {
    return bytesLeft.get() < 0;
  }

  LogicalPlan fallback() {
    return requireNonNull(fallback);
  }

  /** A dimension's rows. Empty if they, or any before them, are too large. */
  Optional<List<InternalRow>> collect(SparkPlan dimension) {
    Optional<List<InternalRow>> rows =
        isSpent()
            ? Optional.empty()
            : DriverRun.of(dimension)
                .or(() -> BoundedCollect.of(dimension.execute().toJavaRDD(), bytesLeft.get()));
    UnsafeProjection unsafe = RowSteps.toUnsafeRows(Catalyst.list(dimension.output()));
    long bytes =
        rows.map(
                all ->
                    all.stream()
                        .mapToLong(
                            row ->
                                JoinCosts.heapBytesOf(
                                    (row instanceof UnsafeRow own ? own : unsafe.apply(row))
                                        .getSizeInBytes()))
                        .sum())
            .orElse(Long.MAX_VALUE);
    return bytesLeft.updateAndGet(left -> left < bytes ? -1 : left - bytes) < 0
        ? Optional.empty()
        : rows;
  }

  @Override
  public String toString() {
    return isSpent() ? "dimensions too large" : "dimensions within budget";
  }
}
