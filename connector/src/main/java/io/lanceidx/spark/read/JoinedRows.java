package io.lanceidx.spark.read;

import io.lanceidx.core.exec.Census;
import io.lanceidx.core.exec.CensusTaker;
import org.jspecify.annotations.Nullable;

/**
 * What the optimizer rule knows of a table's rows below a join.
 *
 * @param census of the rows that the scan gives, or of more; null if the options keep the driver
 *     from reading
 * @param filterStays Spark gives the join's other side a runtime filter only if it still sees one
 *     here, so it applies the pushed filter again
 */
public record JoinedRows(@Nullable Census census, CensusTaker taker, boolean filterStays) {
  /** A count, if it is worth its time and the budget allows one, and otherwise a bound. */
  long mostRows(double nanosAtStake) {
    if (census == null) {
      return Long.MAX_VALUE;
    }
    taker.takeIfCheaperThan(nanosAtStake, census);
    return census.mostRows();
  }
}
