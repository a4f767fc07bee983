package io.lanceidx.spark.compat;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.slf4j.LoggerFactory;

/**
 * The private parts of Spark that a shortcut needs. Each is tested once. One that fails turns off
 * only its shortcut, so an unknown Spark is slower, and never wrong.
 */
public enum PrivateApi {
  /** Without it, only what Spark's V2 API offers is pushed. */
  PLAN_REWRITES,
  /**
   * Without one of the next three, Spark aggregates the plain rows of such a node. Without the
   * first, a MERGE also reads its whole table.
   */
  JOIN_COPIES,
  EXPAND_COPIES,
  GENERATE_COPIES,
  /** Without it, the groups of one partition are shuffled to be sorted. */
  SORT_COPIES,
  /** Without it, every query runs a job. */
  DRIVER_STEPS,
  /** Without it, a small query runs a job for each of its joins and shuffles. */
  HASH_JOINS,
  /** Without it, a task may run on an executor that has nothing cached. */
  EXECUTOR_LIST,
  /** Without it, Spark's own catalog is given no Lance table. */
  SESSION_CATALOG;

  static final Set<PrivateApi> OFF = ConcurrentHashMap.newKeySet();

  static {
    Arrays.stream(values())
        .filter(api -> !api.attempt(api::passesTest).orElse(false))
        .forEach(OFF::add);
  }

  private boolean passesTest() {
    return switch (this) {
      case PLAN_REWRITES ->
          PlanCopies.has(DataSourceV2Relation.class, "table", "output", "options")
              && PlanCopies.has(Aggregate.class, "aggregateExpressions", "child")
              && PlanCopies.has(AggregateExpression.class, "aggregateFunction", "filter");
      case JOIN_COPIES -> PlanCopies.has(Join.class, "left", "right", "condition");
      case EXPAND_COPIES -> PlanCopies.has(Expand.class, "projections", "output", "child");
      case GENERATE_COPIES ->
          PlanCopies.has(Generate.class, "generator", "unrequiredChildIndex", "child");
      case SORT_COPIES -> PlanCopies.has(Sort.class, "global");
      case HASH_JOINS -> PlanCopies.canDropBroadcasts();
      case SESSION_CATALOG -> SessionCatalogCall.canBeSeen();
      // These only call methods, and one that is gone shows on the first attempt.
      case DRIVER_STEPS, EXECUTOR_LIST -> true;
    };
  }

  public boolean isUsable() {
    return !OFF.contains(this);
  }

  /**
   * Runs work that has no side effect. Empty if this is off, or if Spark turns out to lack a class
   * or a method, which turns it off.
   */
  public <T> Optional<T> attempt(Supplier<T> work) {
    try {
      return isUsable() ? Optional.of(work.get()) : Optional.empty();
    } catch (IncompatibleClassChangeError | NoClassDefFoundError unknownSpark) {
      OFF.add(this);
      LoggerFactory.getLogger(PrivateApi.class)
          .warn(
              "lance-idx can't use {} on this Spark, so some queries are slower.",
              this,
              unknownSpark);
      return Optional.empty();
    }
  }
}
