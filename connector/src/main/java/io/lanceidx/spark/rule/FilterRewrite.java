package io.lanceidx.spark.rule;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.plan.Route;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import io.lanceidx.spark.options.PushdownMode;
import io.lanceidx.spark.read.TableRead;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;

/**
 * Moves a filter into the table when V2 can't express it and an index can answer it: RLIKE, a UDF,
 * {@code array_contains}. It moves all conjuncts or none, because one that may throw must see only
 * the rows that the others keep.
 */
final class FilterRewrite {
  private FilterRewrite() {}

  static Optional<LogicalPlan> of(org.apache.spark.sql.catalyst.plans.logical.Filter plan) {
    if (!(plan.child() instanceof DataSourceV2Relation)) {
      return Optional.empty();
    }
    return ScanChain.of(plan).flatMap(FilterRewrite::of);
  }

  private static Optional<LogicalPlan> of(ScanChain chain) {
    TableRead read = chain.read();
    if (read.options().pushdown() == PushdownMode.OFF) {
      return Optional.empty();
    }
    Conditions conditions = new Conditions(chain.relation(), read.columns());
    return Outcome.all(chain.conjuncts(), conditions::translate)
        .toOptional()
        .map(read::filterWith)
        .filter(filter -> isBeyondV2(filter) && isIndexed(filter, read))
        .map(
            filter ->
                Catalyst.<LogicalPlan>copy(
                    chain.relation(), Map.of(0, chain.table().where(filter))));
  }

  private static Set<Column> columnsBeyondV2(Filter filter) {
    return filter
        .tests()
        .filter(test -> test instanceof ValueTest.Custom || !test.column().type().isOrdered())
        .map(ValueTest::column)
        .collect(Collectors.toSet());
  }

  private static boolean isBeyondV2(Filter filter) {
    return !columnsBeyondV2(filter).isEmpty();
  }

  /** Whether indexes serve the tests that V2 can't express. Row by row, Spark runs them faster. */
  static boolean isIndexed(@Nullable Filter filter, TableRead read) {
    if (filter == null || !isBeyondV2(filter)) {
      return true;
    }
    Set<Column> columns = columnsBeyondV2(filter);
    return read.planner()
        .plan(new RowQuery(filter, List.of(), RowQuery.NO_LIMIT))
        .fragments()
        .anyMatch(fragment -> fragment.route(columns) == Route.INDEX);
  }
}
