package io.lanceidx.spark.rule;

import io.lanceidx.core.table.Snapshot;
import io.lanceidx.spark.catalog.WritableTable;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.Columns;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.execution.SourceKeys;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.write.RowChange;
import io.lanceidx.spark.write.RowWrites;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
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
          ? ofRows(delta, (LanceTable) rows.table(), change)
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
                ((scala.collection.Map<?, ?>) given)
                    .foreach(option -> options.put((String) option._1(), (String) option._2())));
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
        ? ofAppend(command, table, options)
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
   * Spark reads the table through the operation. As a plain Lance table, it gets all that a query
   * does.
   */
  private static LogicalPlan ofRows(WriteDelta delta, LanceTable table, RowChange change) {
    LanceTable read = table.keepingTo(change.read().snapshot());
    LogicalPlan query =
        replacing(delta.query(), leaf -> leaf.table() instanceof RowLevelOperationTable, read);
    if (query.fastEquals(delta.query())) {
      return delta;
    }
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
    SourceKeys keys = new SourceKeys();
    return PlanCopies.withOperation(
        delta, change.withRivals(keys), KeyedJoins.in(SubqueryScans.reopened(query), read, keys));
  }

  /** Spark makes a MERGE that only inserts an append of an anti join with the table. */
  private static LogicalPlan ofAppend(
      V2WriteCommand append, WritableTable table, Map<String, String> options) {
    Predicate<DataSourceV2Relation> isTable =
        leaf -> leaf.table().equals(table) && !leaf.options().containsKey(Options.VERSION);
    if (!append
        .query()
        .exists(
            node ->
                node instanceof Join join
                    && join.joinType().equals(LeftAnti$.MODULE$)
                    && join.right()
                        .exists(
                            leaf ->
                                leaf instanceof DataSourceV2Relation relation
                                    && isTable.test(relation)))) {
      return (LogicalPlan) append;
    }
    Snapshot base = table.read(CaseInsensitiveStringMap.empty()).snapshot();
    LanceTable read = table.keepingTo(base);
    SourceKeys keys = new SourceKeys();
    return PlanCopies.withWrite(
        append,
        KeyedJoins.in(replacing(append.query(), isTable, read), read, keys),
        new RowWrites(table.writes(options).options(), base.table())
            .addingMissing(append.query().schema(), keys));
  }

  private static LogicalPlan replacing(
      LogicalPlan plan, Predicate<DataSourceV2Relation> isReplaced, LanceTable table) {
    return plan instanceof DataSourceV2Relation relation && isReplaced.test(relation)
        ? PlanCopies.withTable(relation, table)
        : plan.mapChildren(child -> replacing(child, isReplaced, table));
  }
}
