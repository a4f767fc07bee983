package io.lanceidx.spark.analysis;

import io.lanceidx.spark.catalog.PendingTable;
import io.lanceidx.spark.catalog.WritableTable;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Acts on what a statement on a Lance table says, and Spark does not pass on to the table. */
public final class StatementRule extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof WithCTE) {
      return plan.mapChildren(this::apply);
    }
    // SQL and insertInto ask for this only because of a session setting. The call asks for
    // partitions.
    if (plan instanceof OverwritePartitionsDynamic write
        && write.isByName()
        && write.origin().line().isEmpty()
        && write.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof WritableTable table) {
      throw WritableTable.noPartitions(table.name());
    }
    if ((plan instanceof DeleteFromTable
            || plan instanceof UpdateTable
            || plan instanceof MergeIntoTable)
        && plan.children().head() instanceof SubqueryAlias target
        && TableLookup.relationOf(target).isPresent()) {
      List<LogicalPlan> inputs = new ArrayList<>(Catalyst.list(plan.children()));
      inputs.set(0, withoutViews(target));
      return plan.withNewChildren(Catalyst.seq(inputs));
    }
    return NewTableSpec.of(plan).map(StatementRule::ofNewTable).orElse(plan);
  }

  private static LogicalPlan ofNewTable(NewTableSpec table) {
    LogicalPlan plan = table.hidingSecrets();
    return plan instanceof CreateTableAsSelect create
            && create.ignoreIfExists()
            && table.isInOurCatalog()
            && !create.writeOptions().contains(PendingTable.IF_NOT_EXISTS)
        ? PlanCopies.withWriteOption(create, PendingTable.IF_NOT_EXISTS)
        : plan;
  }

  /**
   * Spark looks for the table whose rows a statement changes under aliases, but not under a
   * temporary view.
   */
  private static LogicalPlan withoutViews(LogicalPlan table) {
    return table instanceof View view
        ? withoutViews(view.child())
        : table.mapChildren(StatementRule::withoutViews);
  }
}
