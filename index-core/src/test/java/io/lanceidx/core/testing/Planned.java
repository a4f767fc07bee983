package io.lanceidx.core.testing;

import io.lanceidx.core.plan.AggregatePlan;
import io.lanceidx.core.plan.AggregateRequest;
import io.lanceidx.core.plan.Planner;
import io.lanceidx.core.plan.Strategy;
import io.lanceidx.core.query.AggregateQuery;

/** Plans a query that the readers are expected to answer. */
public final class Planned {
  private Planned() {}

  public static AggregatePlan by(Planner planner, AggregateQuery query) {
    return ((Strategy.Pushed) planner.plan(AggregateRequest.of(query))).plan();
  }
}
