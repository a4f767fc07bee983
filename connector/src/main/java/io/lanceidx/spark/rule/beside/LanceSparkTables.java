package io.lanceidx.spark.rule.beside;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.Outcome;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.rule.weighted.LanceLeaves;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Tries a query with our tables in place of those of lance-spark that lie below an aggregate. It
 * keeps them only if one of them then answers an aggregate. The target of a write is never below
 * one.
 */
public final class LanceSparkTables {
  /**
   * What these nodes give does not depend on how their input is split into partitions, unless an
   * expression of theirs does.
   */
  private static final List<Class<?>> BLIND_TO_PARTITIONS =
      List.of(
          Aggregate.class,
          Project.class,
          Filter.class,
          Join.class,
          Union.class,
          Expand.class,
          Generate.class);

  /** What to put in place of a relation, given the columns that are read of it. */
  private interface Replacement {
    LogicalPlan of(DataSourceV2Relation theirs, List<Attribute> columns);
  }

  private LanceSparkTables() {}

  /** {@code rule} must have no side effect, since it may run twice. */
  public static LogicalPlan optimized(LogicalPlan plan, UnaryOperator<LogicalPlan> rule) {
    if (!plan.exists(LanceSparkTables::isTheirs) || !Options.of(Map.of()).acceleratesLanceSpark()) {
      return rule.apply(plan);
    }
    Map<LogicalPlan, String> reasons = new HashMap<>();
    String unused;
    try {
      LogicalPlan tried = replace(plan, (theirs, columns) -> standIn(theirs, columns, reasons));
      LogicalPlan ours = tried.fastEquals(plan) ? plan : rule.apply(tried);
      // A bare row count leaves no scan behind.
      if (LanceLeaves.pushdownsIn(ours).anyMatch(pushed -> pushed.read().options().standsIn())
          || standInsOf(ours).count() < standInsOf(tried).count()) {
        return ours;
      }
      unused =
          standInsOf(ours)
              .flatMap(table -> table.refusal().stream())
              .findFirst()
              .orElse("lance-idx would not answer the aggregate itself");
    } catch (LanceIdxException failure) {
      unused = String.valueOf(failure.getMessage());
    }
    String reason = unused;
    return rule.apply(
        replace(
            plan, (theirs, columns) -> leftAlone(theirs, reasons.getOrDefault(theirs, reason))));
  }

  private static Stream<LanceTable> standInsOf(LogicalPlan plan) {
    return LanceLeaves.tablesIn(plan)
        .filter(table -> table.options().given().containsKey(Options.STANDS_IN));
  }

  private static LogicalPlan standIn(
      DataSourceV2Relation theirs, List<Attribute> columns, Map<LogicalPlan, String> reasons) {
    Outcome<LogicalPlan> ours;
    try {
      ours = StandIn.of(theirs, columns);
    } catch (LanceIdxException | IllegalArgumentException | LinkageError failure) {
      ours = Outcome.declined("lance-idx can't open it: " + failure.getMessage());
    }
    Optional<String> refusal = ours.refusal();
    refusal.ifPresent(reason -> reasons.put(theirs, reason));
    return ours.toOptional().orElseGet(() -> leftAlone(theirs, refusal.orElseThrow()));
  }

  private static LogicalPlan leftAlone(DataSourceV2Relation theirs, String reason) {
    return PlanCopies.withTable(theirs, new LeftAlone((SupportsRead) theirs.table(), reason));
  }

  private static LogicalPlan replace(LogicalPlan node, Replacement replacement) {
    return node instanceof Aggregate
        ? replaceBelow(node, node.outputSet(), replacement)
        : node.mapChildren(child -> replace(child, replacement));
  }

  private static LogicalPlan replaceBelow(
      LogicalPlan node, AttributeSet used, Replacement replacement) {
    if (isTheirs(node)) {
      return replacement.of(
          (DataSourceV2Relation) node,
          Catalyst.list(node.output()).stream().filter(used::contains).toList());
    }
    if (!BLIND_TO_PARTITIONS.contains(node.getClass())
        || !node.expressions().forall(Expression::deterministic)) {
      return node.mapChildren(child -> replace(child, replacement));
    }
    return node.mapChildren(child -> replaceBelow(child, usedOf(child, node, used), replacement));
  }

  /** Any other parent may count on the places of its child's columns. */
  private static AttributeSet usedOf(
      LogicalPlan child, LogicalPlan parent, AttributeSet usedOfParent) {
    if (parent instanceof Filter) {
      return usedOfParent.$plus$plus(parent.references());
    }
    return parent instanceof Aggregate || parent instanceof Project
        ? parent.references()
        : child.outputSet();
  }

  private static boolean isTheirs(LogicalPlan node) {
    return node instanceof DataSourceV2Relation relation
        && LanceSparkRead.isTheirs(relation.table());
  }
}
