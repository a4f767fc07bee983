package io.lanceidx.spark.read;

import java.util.Optional;

/**
 * What the plan that is being optimized is, as far as pushdown cares.
 *
 * <p>Spark groups a correlated subquery by its correlated columns, and later reads the result for
 * no rows off its aggregate functions. V2 pushdown replaces those functions, which turns a count of
 * 0 into NULL. The rule's own rewrite is not affected.
 */
public enum PlanKind {
  ORDINARY,
  CORRELATED_SUBQUERY,
  /** The rule has not seen it, and a scan builder can't tell. */
  UNKNOWN;

  /** Why the scan builder must not take aggregates with a GROUP BY. */
  Optional<String> groupingRefusal() {
    return switch (this) {
      case ORDINARY -> Optional.empty();
      case CORRELATED_SUBQUERY -> Optional.of("it is in a correlated subquery");
      case UNKNOWN ->
          Optional.of("a GROUP BY needs the session extension; set spark.sql.extensions");
    };
  }
}
