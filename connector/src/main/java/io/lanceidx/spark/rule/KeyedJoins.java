package io.lanceidx.spark.rule;

import io.lanceidx.core.change.Rivals;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PrivateApi;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.execution.KeyedJoin;
import io.lanceidx.spark.execution.SourceKeys;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.TableRead;
import io.lanceidx.spark.translate.Conditions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Makes the join of a statement's source and its table a {@link KeyedJoin}, if the table's rows
 * without a match don't matter.
 */
final class KeyedJoins {
  private final LanceTable table;
  private final List<SourceKeys> keys = new ArrayList<>();
  private final LogicalPlan plan;

  KeyedJoins(LogicalPlan query, LanceTable table) {
    this.table = table;
    this.plan = rewritten(query);
  }

  LogicalPlan plan() {
    return plan;
  }

  /**
   * Spark joins each branch of a union on its own. Where some read of the table has no keys, any
   * row may be a rival.
   */
  Rivals rivals() {
    return plan.exists(node -> relationIn(node).isPresent())
        ? Rivals.ALL
        : (latest, arrived) -> keys.stream().anyMatch(source -> source.mayBeIn(latest, arrived));
  }

  private LogicalPlan rewritten(LogicalPlan node) {
    if (node instanceof Join join && PrivateApi.JOIN_COPIES.isUsable()) {
      for (int side = 0; side < 2; side++) {
        Optional<DataSourceV2Relation> relation = relationIn(join.children().apply(side));
        if (relation.isPresent() && dropsUnmatched(join.joinType(), side)) {
          return keyed(join, side, relation.get()).orElse(node);
        }
      }
    }
    return node.mapChildren(this::rewritten);
  }

  @SuppressWarnings("ReferenceEquality")
  private Optional<DataSourceV2Relation> relationIn(LogicalPlan side) {
    if (side instanceof Project || side instanceof Filter) {
      return relationIn(side.children().head());
    }
    return side instanceof DataSourceV2Relation relation && relation.table() == table
        ? Optional.of(relation)
        : Optional.empty();
  }

  private static boolean dropsUnmatched(JoinType type, int side) {
    return type instanceof InnerLike
        || type.equals(LeftSemi$.MODULE$)
        || (side == 0
            ? type.equals(RightOuter$.MODULE$)
            : type.equals(LeftOuter$.MODULE$) || type.equals(LeftAnti$.MODULE$));
  }

  private Optional<LogicalPlan> keyed(Join join, int side, DataSourceV2Relation relation) {
    TableRead read = table.read(relation.options());
    Conditions columns = new Conditions(relation, read.columns());
    LogicalPlan source = join.children().apply(1 - side);
    List<KeyedJoin.Key> equalities = new ArrayList<>();
    // Spark moves an equality with a source's constant to the table's side.
    List<Expression> tests = new ArrayList<>(Catalyst.conjunctsOf(join));
    for (LogicalPlan node = join.children().apply(side);
        node.children().nonEmpty();
        node = node.children().head()) {
      tests.addAll(
          node instanceof Filter filter ? Catalyst.conjuncts(filter.condition()) : List.of());
    }
    for (Expression test : tests) {
      for (int own = 0;
          own < 2 && (test instanceof EqualTo || test instanceof EqualNullSafe);
          own++) {
        Expression value = Catalyst.withoutWidening(test.children().apply(1 - own));
        columns
            .columnOf(Catalyst.withoutWidening(test.children().apply(own)))
            .filter(
                column ->
                    column.type().isOrdered()
                        && !column.type().isFloating()
                        && SparkTypes.orderedOf(value.dataType()).isPresent()
                        && Catalyst.isPure(value)
                        && !Catalyst.hasUsersCode(value)
                        && value.references().subsetOf(source.outputSet()))
            .ifPresent(
                column ->
                    equalities.add(
                        new KeyedJoin.Key(column, value, test instanceof EqualNullSafe)));
      }
    }
    if (equalities.isEmpty() || read.whyNothingIsPushed().isPresent()) {
      return Optional.empty();
    }
    SourceKeys found = new SourceKeys();
    keys.add(found);
    return Optional.of(
        new KeyedJoin(
            source.output(),
            source,
            new KeyedJoin.Rest(join, side, relation, read, equalities, found)));
  }
}
