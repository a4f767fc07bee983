package io.lanceidx.spark.read;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.plan.AggregatePlan;
import io.lanceidx.core.plan.PlanOptions;
import io.lanceidx.core.plan.Planner;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Filters;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.spark.convert.TableColumns;
import io.lanceidx.spark.options.ReadOptions;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One query's view of one table.
 *
 * @param filters conjuncts that the optimizer rule has already moved into the table
 */
public record TableRead(
    Snapshot snapshot, TableColumns columns, ReadOptions options, List<Filter> filters) {

  public Planner planner() {
    return new Planner(snapshot, options.planOptions());
  }

  /** The table's own conjuncts and those, as one filter. */
  public @Nullable Filter filterWith(List<Filter> conjuncts) {
    return Filters.where(Stream.concat(filters.stream(), conjuncts.stream()).toList()).orElse(null);
  }

  /** The plan of an aggregate query, unless Spark would do better with the rows. */
  public Outcome<AggregatePlan> planIfItPays(AggregateQuery query) {
    AggregatePlan plan = planner().plan(query);
    if (!plan.paysOff()) {
      return Outcome.declined(String.join("; ", plan.plan().notes()));
    }
    return Outcome.accepted(plan)
        .require(
            any -> options.indexUse() != PlanOptions.IndexUse.BY_COST || !plan.barelyReduces(),
            "it may have about as many groups as rows (see cost_based)");
  }
}
