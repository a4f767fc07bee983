package io.lanceidx.spark.read;

import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.SmallWork;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;

/** A scan that can also be read with no job, on the thread that asks for its rows. */
public interface DriverScan {
  /** Empty if its work is too large for that, or its options forbid it. */
  Optional<SmallWork> smallWork();

  /**
   * Hands over each row, and returns what it took to find them. A {@code GenericInternalRow} holds
   * only scalars, and is the sink's to keep. Any other row is good until the next.
   *
   * @param checkCancelled is called often, and throws to stop the work
   */
  ReadMetrics readHere(Runnable checkCancelled, Consumer<InternalRow> sink);
}
