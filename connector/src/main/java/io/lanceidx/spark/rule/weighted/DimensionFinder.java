package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.cost.GroupGuesses;
import io.lanceidx.core.plan.AggregateRequest;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.execution.DimensionKeys;
import io.lanceidx.spark.read.TableRead;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Sees whether one side of a join can be a {@link DimensionJoin dimension} of the other, the
 * <em>table</em> side.
 */
record DimensionFinder(Join join, JoinSide table, JoinSide other, Demand demand) {
  private record Keys(Expression table, Expression other, DimensionKeys.Equality equality) {}

  /** The demand on the table side, with the join as a part of it. */
  Outcome<Demand> demandOnTable(TableRead read) {
    DimensionKeys.Kind kind = kind().orElse(null);
    List<Expression> conjuncts = Catalyst.conjunctsOf(join);
    List<Expression> equalities =
        conjuncts.stream().filter(test -> keysOf(test).isPresent()).toList();
    if (kind == null
        || equalities.size() != 1
        || (conjuncts.size() > 1 && kind != DimensionKeys.Kind.INNER)) {
      return Outcome.declined("it is not a join on one column");
    }
    Keys keys = keysOf(equalities.get(0)).orElseThrow();
    Demand narrowed =
        demand.withConjuncts(
            Stream.concat(
                    conjuncts.stream().filter(test -> !equalities.contains(test)),
                    demand.conjuncts().stream())
                .toList());
    List<Attribute> values =
        Catalyst.list(other.plan().output()).stream().filter(narrowed::uses).distinct().toList();
    boolean isKey =
        SparkTypes.orderedOf(keys.other().dataType())
            .filter(type -> !type.isFloating())
            .isPresent();
    if (!isKey
        || !values.stream().allMatch(value -> SparkTypes.orderedOf(value.dataType()).isPresent())) {
      return Outcome.declined("its key is a float, or a column is not a plain scalar");
    }
    InputRequest request =
        new InputRequest(
            Stream.concat(Stream.of(keys.other()), values.stream()).toList(),
            List.of(),
            kind.addsColumns() ? NeededDetail.COUNTS : NeededDetail.PRESENCE);
    LogicalPlan rows = rowsOf(request);
    return likelyKeys(rows, read)
        .map(
            likely ->
                narrowed.with(
                    new DimensionJoin(
                        keys.table(),
                        kind,
                        keys.equality(),
                        rows,
                        values,
                        likely,
                        Math.min(likely, likelyClasses(values)))));
  }

  private LogicalPlan rowsOf(InputRequest request) {
    return other
        .relation()
        .flatMap(
            relation ->
                WeightedInput.of(
                        relation,
                        request,
                        Demand.of(List.of(), List.of(), AggregateRequest.Use.MERGE))
                    .toOptional())
        .orElseGet(() -> WeightedInput.ofPlainRows(other.plan(), request))
        .plan();
  }

  /** A guess at the combinations of the dimension's values. */
  private long likelyClasses(List<Attribute> values) {
    if (values.isEmpty()
        || other.relation().isEmpty()
        || other.plan().exists(node -> node instanceof Join)) {
      return GroupGuesses.LOOKED_UP;
    }
    return RowEstimate.of(
            rowsOf(new InputRequest(List.copyOf(values), List.of(), NeededDetail.PRESENCE)))
        .map(RowEstimate::likely)
        .orElse(GroupGuesses.LOOKED_UP);
  }

  private Optional<DimensionKeys.Kind> kind() {
    JoinType type = join.joinType();
    if (table.isPadded() || !table.isOutput()) {
      return Optional.empty();
    }
    if (other.isOutput()) {
      return Optional.of(other.isPadded() ? DimensionKeys.Kind.OUTER : DimensionKeys.Kind.INNER);
    }
    return Optional.ofNullable(
        Map.of(
                LeftSemi$.MODULE$,
                DimensionKeys.Kind.SEMI,
                LeftAnti$.MODULE$,
                DimensionKeys.Kind.ANTI)
            .get(type));
  }

  private Optional<Keys> keysOf(Expression test) {
    // Spark writes NOT IN as an anti join on: a = b OR isnull(a = b).
    if (test instanceof Or or
        && or.left() instanceof EqualTo equal
        && or.right().semanticEquals(new IsNull(equal))) {
      return join.joinType().equals(LeftAnti$.MODULE$)
          ? keysOf(equal, DimensionKeys.Equality.NULL_MATCHES_ALL)
          : Optional.empty();
    }
    if (test instanceof EqualNullSafe equal) {
      return keysOf(equal, DimensionKeys.Equality.NULL_SAFE);
    }
    return test instanceof EqualTo equal
        ? keysOf(equal, DimensionKeys.Equality.PLAIN)
        : Optional.empty();
  }

  private Optional<Keys> keysOf(BinaryComparison equal, DimensionKeys.Equality equality) {
    // The engine holds integers of every width alike.
    Expression left = Catalyst.withoutWidening(equal.left());
    Expression right = Catalyst.withoutWidening(equal.right());
    return Stream.of(new Keys(left, right, equality), new Keys(right, left, equality))
        .filter(
            keys ->
                table.gives(keys.table()) && other.gives(keys.other()) && Catalyst.isPure(equal))
        .findFirst();
  }

  /** Declines a side that is too large. A hint for either side is followed. */
  private Outcome<Long> likelyKeys(LogicalPlan rows, TableRead read) {
    // A scan is bound once, but each step of a recursive query has other rows.
    if (Catalyst.isRecursive(rows)) {
      return Outcome.declined("its other side is a recursive query's previous step");
    }
    if (!rows.deterministic()) {
      return Outcome.declined(
          "its other side is random, and each input of a union would draw it anew");
    }
    Optional<RowEstimate> size = RowEstimate.of(rows);
    if (other.isBroadcastByHint()) {
      return Outcome.accepted(size.map(RowEstimate::likely).orElse(Long.MAX_VALUE));
    }
    boolean allowed =
        !table.hasHint() && !other.hasHint() && SQLConf.get().autoBroadcastJoinThreshold() >= 0;
    return size.filter(
            known ->
                allowed
                    && read.options()
                        .joinCosts()
                        .collects(
                            known.most(),
                            known.likely(),
                            rows.schema().defaultSize(),
                            read::mostRows))
        .map(known -> Outcome.accepted(known.likely()))
        .orElseGet(() -> Outcome.declined("its other side is not known to be small"));
  }
}
