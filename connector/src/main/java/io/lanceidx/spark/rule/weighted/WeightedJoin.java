package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import scala.Option;

/**
 * A join keeps weighted rows in one of two ways. A small side travels down with the demand, as a
 * {@link DimensionJoin}, and Spark joins nothing. Otherwise each side is grouped by what the join
 * and the aggregate need of it, Spark joins those groups, and their weights multiply.
 */
record WeightedJoin(Join join, JoinSide left, JoinSide right) implements WeightedRelation {

  static Optional<WeightedRelation> of(Join join) {
    WeightedJoin both =
        new WeightedJoin(
            join, JoinSide.left(join).withRelation(), JoinSide.right(join).withRelation());
    return JoinSide.isKnown(join.joinType()) && both.inputs().findAny().isPresent()
        ? Optional.of(both)
        : Optional.empty();
  }

  @Override
  public Stream<WeightedRelation> inputs() {
    return Stream.of(left, right).flatMap(side -> side.relation().stream());
  }

  @Override
  public Outcome<WeightedRows> rowsFor(Demand demand) {
    Outcome<WeightedRows> lookedUp = withDimension(demand);
    return (lookedUp.refusal().isEmpty() || !demand.additions().isEmpty())
        ? lookedUp.mapRefusal(
            any -> "a list is exploded above a join that the scan can't do itself")
        : ResidualFilter.above(this, demand).orElseGet(() -> joiningGroups(demand));
  }

  /** The larger table is the one to look keys up from. */
  private Outcome<WeightedRows> withDimension(Demand demand) {
    JoinSide table =
        Stream.of(left, right)
            .filter(side -> side.relation().isPresent() && side.isOutput() && !side.isPadded())
            .max(
                Comparator.comparingLong(
                    side -> side.relation().orElseThrow().largestTable().snapshot().liveRows()))
            .orElse(null);
    if (table == null) {
      return Outcome.declined("the join pads the Lance table's rows, or only looks at them");
    }
    WeightedRelation relation = table.relation().orElseThrow();
    return new DimensionFinder(join, table, table.equals(left) ? right : left, demand)
        .demandOnTable(relation.largestTable())
        .flatMap(relation::rowsFor);
  }

  private Outcome<WeightedRows> joiningGroups(Demand demand) {
    Regrouping regrouping = new Regrouping(demand, SplitCall.Rows.MAY_BE_DROPPED);
    Outcome<WeightedInput> ofLeft = inputOf(left, regrouping);
    Outcome<WeightedInput> ofRight = inputOf(right, regrouping);
    if (ofLeft.refusal().isPresent() && ofRight.refusal().isPresent()) {
      return Outcome.declined(reasonFor(left.relation().isPresent() ? ofLeft : ofRight));
    }
    List<WeightedInput> inputs =
        Stream.of(ofLeft, ofRight).flatMap(input -> input.toOptional().stream()).toList();
    Option<Expression> condition =
        join.condition().map(test -> WeightedInput.onColumns(test, inputs));
    return regrouping.over(
        PlanCopies.withInputs(
            join, planOf(left, ofLeft, demand), planOf(right, ofRight, demand), condition),
        inputs);
  }

  private Outcome<WeightedInput> inputOf(JoinSide side, Regrouping regrouping) {
    if (side.relation().isEmpty()) {
      return Outcome.declined("no Lance table");
    }
    List<Expression> condition = Catalyst.list(join.condition().toList());
    if (!condition.stream().allMatch(Expression::deterministic)) {
      return Outcome.declined("its condition is random");
    }
    Set<Expression> keys = side.isPadded() ? Set.of() : keysOf(side, condition);
    Predicate<Expression> isValue =
        part -> keys.contains(part) || (part instanceof Attribute && side.gives(part));
    Outcome<InputRequest> request =
        side.isOutput()
            ? regrouping.requestOf(isValue, condition)
            : Outcome.accepted(
                new InputRequest(
                    Regrouping.valuesIn(condition, isValue), List.of(), NeededDetail.PRESENCE));
    return request
        .flatMap(
            asked ->
                WeightedInput.of(
                    side.relation().orElseThrow(), asked, Demand.ofInput(List.of(), List.of())))
        .map(input -> side.isPadded() ? input.padded() : input);
  }

  /**
   * The expressions that Spark works out for each row of a side to match it, such as {@code
   * to_date(ts)}.
   */
  private static Set<Expression> keysOf(JoinSide side, List<Expression> condition) {
    return condition.stream()
        .flatMap(all -> Catalyst.conjuncts(all).stream())
        .filter(
            test -> (test instanceof EqualTo || test instanceof EqualNullSafe) && !side.gives(test))
        .flatMap(test -> Catalyst.list(test.children()).stream())
        .map(Catalyst::withoutUpCasts)
        .filter(side::gives)
        .collect(Collectors.toSet());
  }

  private LogicalPlan planOf(JoinSide side, Outcome<WeightedInput> input, Demand demand) {
    if (input instanceof Outcome.Accepted<WeightedInput> weighted) {
      return weighted.value().plan();
    }
    // The projections above the join have gone into the demand, so the side's scan must be told
    // anew what to read.
    List<NamedExpression> used =
        Catalyst.list(side.plan().output()).stream()
            .filter(column -> join.references().contains(column) || demand.uses(column))
            .map(NamedExpression.class::cast)
            .toList();
    return new Project(
        Catalyst.seq(used),
        side.relation().isEmpty()
            ? side.plan()
            : LanceLeaves.leftToSpark(side.plan(), reasonFor(input)));
  }

  private static String reasonFor(Outcome<WeightedInput> declined) {
    return Regrouping.reasonBelow("a join", declined.refusal().orElseThrow());
  }
}
