package io.lanceidx.spark.rule;

import io.lanceidx.core.table.Snapshot;
import io.lanceidx.spark.catalog.WritableTable;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.Columns;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.write.RowChange;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.optimizer.PushDownPredicates;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.Option;

/**
 * Plans the statements that change a Lance table by its own rows: {@code DELETE}, {@code UPDATE},
 * {@code MERGE} and an overwrite with a condition. It runs before {@link IndexPushdownRule}, and
 * before Spark builds the write. A statement that it has dealt with stays as it is.
 */
public final class ChangeRule extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof V2WriteCommand command
        && command.table() instanceof DataSourceV2Relation relation)) {
      return plan;
    }
    if (plan instanceof WriteDelta delta) {
      return relation.table() instanceof RowLevelOperationTable rows
              && rows.operation() instanceof RowChange change
          ? ofRows(delta, (LanceTable) rows.table(), relation, change)
          : plan;
    }
    if (!(relation.table() instanceof WritableTable table)
        || !PlanCopies.argumentOf(plan, "write").equals(Optional.of(Option.empty()))) {
      return plan;
    }
    Map<String, String> options = new HashMap<>(relation.options());
    PlanCopies.argumentOf(plan, "writeOptions")
        .ifPresent(
            given ->
                Catalyst.map((scala.collection.Map<?, ?>) given)
                    .forEach((name, value) -> options.put((String) name, (String) value)));
    if (plan instanceof OverwriteByExpression overwrite) {
      return overwrite.deleteExpr().equals(Literal.TrueLiteral())
          ? plan
          : PlanCopies.withWrite(
              command,
              command.query(),
              table
                  .writes(options)
                  .replacing(command.query().schema(), byNames(overwrite.deleteExpr(), relation)));
    }
    // Later versions of Spark have a node of its own for a MERGE that only inserts.
    return plan instanceof AppendData || plan.nodeName().equals("InsertOnlyMerge")
        ? ofAppend(command, relation, options)
        : plan;
  }

  /** The condition, for any other read of the table. */
  private static Column byNames(Expression condition, DataSourceV2Relation table) {
    Map<ExprId, Expression> names = new HashMap<>();
    table
        .output()
        .foreach(column -> names.put(column.exprId(), UnresolvedAttribute.quoted(column.name())));
    return Columns.of(Catalyst.substitute(condition, names));
  }

  /**
   * Spark reads the table through the operation. As a plain Lance table it gets all that a query
   * does, and is read in the same version as by the statement's subqueries.
   */
  private static LogicalPlan ofRows(
      WriteDelta delta, LanceTable table, DataSourceV2Relation relation, RowChange planned) {
    Predicate<LogicalPlan> isTarget =
        leaf ->
            leaf instanceof DataSourceV2Relation own
                && own.table() instanceof RowLevelOperationTable;
    if (!delta.query().exists(isTarget::test)) {
      return delta;
    }
    RowChange change =
        RowChange.of(planned.command(), planned.options(), table.read(relation.options()));
    LanceTable read = table.keepingTo(change.read().snapshot());
    LogicalPlan query =
        replacing(
            delta.query(),
            isTarget,
            leaf -> PlanCopies.withTable((DataSourceV2Relation) leaf, read));
    if (change.command() == RowLevelOperation.Command.DELETE) {
      return PlanCopies.withOperation(delta, change, query);
    }
    Optional<BackfillRewrite> backfill =
        change.command() == RowLevelOperation.Command.UPDATE
            ? BackfillRewrite.of(query, delta.condition(), read)
            : Optional.empty();
    if (backfill.isPresent()) {
      return PlanCopies.withOperation(
          delta, change.backfilling(backfill.get().columns()), backfill.get().query());
    }
    KeyedJoins keyed =
        new KeyedJoins(
            SubqueryScans.reopened(PushDownPredicates.apply(numberedByAddress(query))), read);
    return PlanCopies.withOperation(delta, change.withRivals(keyed.rivals()), keyed.plan());
  }

  /**
   * Spark numbers a MERGE's target rows to find one that matches twice, and moves no filter below
   * that. Their addresses tell them apart as well.
   */
  private static LogicalPlan numberedByAddress(LogicalPlan plan) {
    Option<Attribute> address =
        plan.inputSet()
            .find(column -> column.name().equals(io.lanceidx.core.table.Column.ROW_ADDRESS.root()));
    if (!(plan instanceof Project project)
        || address.isEmpty()
        || project
            .child()
            .exists(
                node ->
                    !(node instanceof Project
                        || node instanceof Filter
                        || node instanceof DataSourceV2Relation))) {
      return plan.mapChildren(ChangeRule::numberedByAddress);
    }
    return plan.mapExpressions(
            column ->
                column instanceof Alias alias
                        && alias.name().equals("__row_id")
                        && alias.child() instanceof MonotonicallyIncreasingID
                    ? Catalyst.as(address.get(), alias.toAttribute())
                    : column)
        .mapChildren(ChangeRule::numberedByAddress);
  }

  /**
   * Spark makes a MERGE that only inserts an append of an anti join. That join has the very columns
   * that the append writes to, perhaps from Spark's cache. Any other read of the table has columns
   * of its own.
   */
  private static LogicalPlan ofAppend(
      V2WriteCommand append, DataSourceV2Relation relation, Map<String, String> options) {
    Predicate<LogicalPlan> isTarget =
        leaf -> leaf instanceof LeafNode && leaf.outputSet().contains(relation.output().head());
    if (!append
        .query()
        .exists(
            node ->
                node instanceof Join join
                    && join.joinType().equals(LeftAnti$.MODULE$)
                    && join.right().exists(isTarget::test))) {
      return (LogicalPlan) append;
    }
    WritableTable table = (WritableTable) relation.table();
    Snapshot base = table.read(relation.options()).snapshot();
    LanceTable read = table.keepingTo(base);
    KeyedJoins keyed =
        new KeyedJoins(
            replacing(
                append.query(),
                isTarget,
                leaf -> PlanCopies.withTable(relation, read, Catalyst.list(leaf.output()))),
            read);
    return PlanCopies.withWrite(
        append,
        keyed.plan(),
        table
            .writes(options)
            .on(base.table())
            .addingMissing(append.query().schema(), keyed.rivals()));
  }

  private static LogicalPlan replacing(
      LogicalPlan plan, Predicate<LogicalPlan> isReplaced, UnaryOperator<LogicalPlan> by) {
    return isReplaced.test(plan)
        ? by.apply(plan)
        : plan.mapChildren(child -> replacing(child, isReplaced, by));
  }
}
