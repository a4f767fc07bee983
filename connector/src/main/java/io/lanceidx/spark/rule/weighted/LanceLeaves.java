package io.lanceidx.spark.rule.weighted;

import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.execution.LateScan;
import io.lanceidx.spark.read.AggregatePushdown;
import io.lanceidx.spark.read.AggregateScan;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.ValueCountsTable;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/** The Lance tables at the bottom of a plan. */
public final class LanceLeaves {
  private LanceLeaves() {}

  /** The aggregate that the node answers, if it is a scan that answers one. */
  static Optional<AggregatePushdown> pushdownOf(LogicalPlan node) {
    if (node instanceof LateScan late) {
      return Optional.of(late.query().planned());
    }
    if (node instanceof DataSourceV2ScanRelation built
        && built.scan() instanceof AggregateScan scan) {
      return Optional.of(scan.pushdown());
    }
    Table table = node instanceof DataSourceV2Relation relation ? relation.table() : null;
    if (table instanceof ValueCountsTable counts) {
      return Optional.of(counts.pushdown());
    }
    return table instanceof LanceTable lance ? lance.pushdown() : Optional.empty();
  }

  /** Whether the plan reads one, in whatever form. Its subqueries are left out. */
  public static boolean occurIn(LogicalPlan plan) {
    return plan.exists(
        node -> {
          LogicalPlan leaf = node instanceof DataSourceV2ScanRelation read ? read.relation() : node;
          return pushdownOf(leaf).isPresent()
              || (leaf instanceof DataSourceV2Relation relation
                  && relation.table() instanceof LanceTable);
        });
  }

  /** Whether the plan or one of its subqueries reads one. */
  public static boolean occurAnywhereIn(LogicalPlan plan) {
    return occurIn(plan) || plan.subqueriesAll().exists(LanceLeaves::occurIn);
  }

  /** The aggregates that the plan's scans answer. */
  public static Stream<AggregatePushdown> pushdownsIn(LogicalPlan plan) {
    return Stream.concat(
        pushdownOf(plan).stream(),
        Catalyst.list(plan.children()).stream().flatMap(LanceLeaves::pushdownsIn));
  }

  /** Those whose scans are yet to be built. */
  public static Stream<LanceTable> tablesIn(LogicalPlan plan) {
    return Catalyst.list(plan.collectLeaves()).stream()
        .flatMap(
            leaf ->
                leaf instanceof DataSourceV2Relation relation
                        && relation.table() instanceof LanceTable table
                    ? Stream.of(table)
                    : Stream.empty());
  }

  /**
   * Tells those that the rule has not dealt with why an aggregate is not their scan's to answer.
   */
  public static LogicalPlan leftToSpark(LogicalPlan plan, String reason) {
    return plan instanceof DataSourceV2Relation relation
            && relation.table() instanceof LanceTable table
            && !table.isDecided()
        ? PlanCopies.withTable(relation, table.leavingAggregate(reason))
        : plan.mapChildren(child -> leftToSpark(child, reason));
  }

  /**
   * The same for a plan that is optimized later, if at all. It reads the versions that the present
   * query does.
   */
  public static LogicalPlan settled(LogicalPlan plan, String reason) {

    return plan instanceof DataSourceV2Relation relation
            && relation.table() instanceof LanceTable table
        ? PlanCopies.withTable(relation, table.settled(relation.options(), reason))
        : plan.mapChildren(child -> settled(child, reason));
  }
}
