package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PrivateApi;
import io.lanceidx.spark.execution.JoinFallback;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.TableRead;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * A part of a plan that can give weighted rows in place of its own. A weighted row stands for all
 * rows that agree in what an aggregate needs of them, and says how many those are.
 *
 * <p>A scan of a Lance table gives such rows. Each other kind of node keeps them, by a rule of its
 * own: it restates the {@link Demand} in its children's terms, and rebuilds itself on their
 * answers. An aggregate ends them.
 */
public sealed interface WeightedRelation
    permits WeightedScan,
        WeightedProject,
        WeightedFilter,
        WeightedExpand,
        WeightedJoin,
        WeightedUnion,
        WeightedGenerate {

  /** Empty unless such nodes lead down to a Lance table that the rule has not dealt with. */
  static Optional<WeightedRelation> of(LogicalPlan plan) {
    if (plan instanceof DataSourceV2Relation relation) {
      return relation.table() instanceof LanceTable table && !table.isDecided()
          ? Optional.of(new WeightedScan(relation, table))
          : Optional.empty();
    }
    if (plan instanceof Project project) {
      return of(project.child())
          .map(child -> new WeightedProject(Catalyst.aliases(project), child));
    }
    if (plan instanceof Filter filter) {
      return of(filter.child()).map(child -> new WeightedFilter(filter.condition(), child));
    }
    if (plan instanceof Expand expand && PrivateApi.EXPAND_COPIES.isUsable()) {
      return of(expand.child()).map(child -> new WeightedExpand(expand, child));
    }
    if (plan instanceof Generate generate && PrivateApi.GENERATE_COPIES.isUsable()) {
      return of(generate.child()).map(child -> new WeightedGenerate(generate, child));
    }
    if (plan instanceof Join join && PrivateApi.JOIN_COPIES.isUsable()) {
      return WeightedJoin.of(join);
    }
    if (plan instanceof Union union) {
      return WeightedUnion.of(union);
    }
    // An aggregate does not care how its rows are partitioned.
    return plan instanceof RepartitionOperation || plan instanceof RebalancePartitions
        ? of(plan.children().head())
        : Optional.empty();
  }

  /** The rows that meet the demand, or why Spark had better aggregate the plain ones. */
  Outcome<WeightedRows> rowsFor(Demand demand);

  /**
   * A plan on its weighted rows, which gives way to Spark's own if its scans' dimensions are too
   * large.
   */
  default LogicalPlan withFallback(LogicalPlan weighted, LogicalPlan plain) {
    return JoinFallback.isNeededBy(weighted)
        ? JoinFallback.above(
            weighted,
            LanceLeaves.settled(plain, "the other side of its join was too large to collect"),
            largestTable().options().joinCosts().mostDimensionBytes())
        : weighted;
  }

  /** Its children that are weighted relations. */
  Stream<WeightedRelation> inputs();

  /** Of the Lance tables below it, the one with the most rows. */
  default TableRead largestTable() {
    return inputs()
        .map(WeightedRelation::largestTable)
        .max(Comparator.comparingLong(read -> read.snapshot().liveRows()))
        .orElseThrow();
  }
}
