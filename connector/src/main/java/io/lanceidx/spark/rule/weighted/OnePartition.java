package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.cost.SmallWork;
import io.lanceidx.core.plan.Strategy;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.compat.PrivateApi;
import io.lanceidx.spark.read.AggregatePushdown;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Union;

/**
 * Keeps few rows in one partition. Spark then needs no shuffle to group or sort them, whatever
 * {@code spark.sql.shuffle.partitions} says, and runs the query without adaptive execution, which
 * would take as long as the aggregate.
 */
public final class OnePartition {
  private OnePartition() {}

  /** The rows of a scan, as its strategy has them merged. */
  static LogicalPlan ofScan(LogicalPlan scan, Strategy.Pushed strategy) {
    return strategy instanceof Strategy.Gathered
        ? new Repartition(1, strategy.plan().tasks().partitions().size() > 1, scan)
        : scan;
  }

  /**
   * The input of an aggregate. Spark would shuffle the rows of a union or of grouping sets, however
   * few they are.
   */
  public static LogicalPlan ifSmall(LogicalPlan input) {
    return input.exists(node -> node instanceof Union || node instanceof Expand)
            && workOf(input).filter(SmallWork::fitsOneTask).isPresent()
        ? declared(input)
        : input;
  }

  /** Spark does not know that a scan has one partition. */
  public static LogicalPlan declared(LogicalPlan rows) {
    return new Repartition(1, false, rows);
  }

  /**
   * The query with its final sort made a local one, if its rows are in one partition. The order is
   * the same.
   */
  public static LogicalPlan sortedLocally(LogicalPlan query) {
    if (query instanceof Project) {
      return query.mapChildren(OnePartition::sortedLocally);
    }
    return query instanceof Sort sort
            && sort.global()
            && staysOneStep(sort)
            && holds(sort.child())
            && PrivateApi.SORT_COPIES.isUsable()
        ? PlanCopies.withinPartitions(sort)
        : query;
  }

  /** Empty for any other source, and for a node that could make any number of rows, as a join. */
  private static Optional<SmallWork> workOf(LogicalPlan plan) {
    if (plan instanceof Union) {
      return Catalyst.list(plan.children()).stream()
          .map(OnePartition::workOf)
          .reduce((some, more) -> some.flatMap(work -> more.map(work::plus)))
          .orElseThrow();
    }
    if (plan instanceof Expand expand) {
      return workOf(expand.child()).map(work -> work.times(expand.projections().size()));
    }
    return plan instanceof Project || plan instanceof Filter || plan instanceof Repartition
        ? workOf(plan.children().head())
        : LanceLeaves.pushdownOf(plan).flatMap(AggregatePushdown::smallWork);
  }

  private static boolean holds(LogicalPlan plan) {
    return (plan instanceof Project || plan instanceof Filter)
        ? staysOneStep(plan) && holds(plan.children().head())
        : plan instanceof Repartition gathered && gathered.numPartitions() == 1;
  }

  /** Spark later turns most subqueries into joins, which may shuffle the rows. */
  private static boolean staysOneStep(LogicalPlan plan) {
    return !plan.expressions()
        .exists(
            expression ->
                expression.exists(
                    part ->
                        part instanceof PlanExpression<?>
                            && !(part instanceof ScalarSubquery && part.children().isEmpty())));
  }
}
