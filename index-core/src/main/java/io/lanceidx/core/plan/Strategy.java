package io.lanceidx.core.plan;

import io.lanceidx.core.Outcome;

/** How an aggregate finishes, and where. */
public sealed interface Strategy {
  /** Spark aggregates plain rows. */
  record Rows(String reason) implements Strategy {}

  /** The readers aggregate. */
  sealed interface Pushed extends Strategy {
    AggregatePlan plan();
  }

  /** One reader gives the final answer. */
  record Final(AggregatePlan plan) implements Pushed {}

  /** The partial rows are few, so one task merges them all. */
  record Gathered(AggregatePlan plan) implements Pushed {}

  /** Spark spreads the partial rows over its usual shuffle. */
  record Shuffled(AggregatePlan plan) implements Pushed {}

  default Outcome<Pushed> pushed() {
    return this instanceof Rows rows
        ? Outcome.declined(rows.reason())
        : Outcome.accepted((Pushed) this);
  }
}
