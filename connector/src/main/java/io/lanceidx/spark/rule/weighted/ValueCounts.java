package io.lanceidx.spark.rule.weighted;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.aggregate.IndexAggregateEvaluator;
import io.lanceidx.core.plan.AggregateRequest.Use;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.read.PartialLayout;
import io.lanceidx.spark.translate.KeyFinder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.DataTypes;

/**
 * The rows that stand in for a table under one aggregate. They come in groupings, each with rows of
 * its own, so that columns are never crossed needlessly:
 *
 * <ul>
 *   <li>one for each set of keys that some {@link WeightedCall} needs beside those of the groups,
 *       with a row for each combination of values and the number of rows that hold it;
 *   <li>one for all {@link FoldedCall}s, with a row for each group.
 * </ul>
 */
final class ValueCounts {
  /** Each condition splits the rows three ways (true, false, NULL), so six make up to 729 parts. */
  private static final int MOST_CONDITIONS = 6;

  /** What one grouping has beyond the keys of the groups, and whether its rows are counted. */
  private record GroupingNeed(Set<GroupKey> keys, NeededDetail detail) {
    boolean serves(GroupingNeed need) {
      return detail.and(need.detail) == detail
          && need.keys.stream().allMatch(key -> keys.contains(key) || KeyFinder.follows(key, keys));
    }
  }

  private record Counted(WeightedCall call, GroupingNeed need) {}

  private final KeyFinder keys;
  private final Demand demand;
  private final List<GroupKey> groupKeys;
  private final Map<AggregateExpression, FoldedCall> folded;
  private final Map<AggregateExpression, Counted> counted;
  private final List<GroupingNeed> branches = new ArrayList<>();
  private final List<Aggregate> folds;

  /** What the conditions of folded calls need beyond the keys of the groups. */
  private final List<GroupKey> choosingKeys;

  private final List<Grouping> groupings = new ArrayList<>();
  private final PartialLayout layout;
  private final List<Attribute> output;

  private ValueCounts(
      KeyFinder keys,
      Demand demand,
      Set<GroupKey> groupKeys,
      Map<AggregateExpression, FoldedCall> folded,
      Map<AggregateExpression, Counted> counted,
      Set<GroupKey> choosingKeys) {
    this.choosingKeys = List.copyOf(choosingKeys);
    this.keys = keys;
    this.demand = demand;
    this.groupKeys = List.copyOf(groupKeys);
    this.folded = folded;
    this.counted = counted;
    // The greatest needs come first, so that lesser ones can share their groupings.
    counted.values().stream()
        .map(Counted::need)
        .sorted(
            Comparator.comparing(GroupingNeed::detail)
                .thenComparing(need -> need.keys().size())
                .reversed())
        .filter(need -> branches.stream().noneMatch(branch -> branch.serves(need)))
        .forEachOrdered(branches::add);
    branches.forEach(
        branch ->
            groupings.add(
                new Grouping(
                    keysOf(branch),
                    branch.detail() == NeededDetail.COUNTS
                        ? List.of(Aggregate.COUNT_ROWS)
                        : List.of())));

    Set<Aggregate> aggregates = new LinkedHashSet<>();
    folded.values().forEach(call -> aggregates.addAll(call.aggregates()));
    if (groupKeys.isEmpty()
        && !(demand.use() == Use.ANSWER && demand.groups().isEmpty())
        && !aggregates.isEmpty()) {
      aggregates.add(Aggregate.COUNT_ROWS); // The one group exists even if its MIN finds nothing.
    }
    this.folds = List.copyOf(aggregates);
    if (!folds.isEmpty() || groupings.isEmpty()) {
      groupings.add(new Grouping(keysOfFolds(), folds));
    }
    this.layout = placeFields();
    this.output = List.copyOf(Catalyst.list(DataTypeUtils.toAttributes(layout.schema())));
  }

  static Outcome<ValueCounts> of(KeyFinder keys, Demand demand) {
    return of(keys, demand, call -> FoldedCall.of(call, keys, demand));
  }

  /**
   * The same demand for one reader that gives the final answer, and so can count distinct values
   * itself. Empty if that takes Spark.
   */
  Optional<ValueCounts> whole() {
    if (demand.use() != Use.ANSWER) {
      return Optional.empty();
    }
    return (branches.isEmpty()
            ? Optional.of(this)
            : of(
                    keys,
                    demand,
                    call ->
                        Optional.ofNullable(folded.get(call))
                            .or(() -> FoldedCall.ofDistinctCount(call, keys.conditions())))
                .toOptional())
        .filter(ValueCounts::hasOneRowAGroup);
  }

  private static Outcome<ValueCounts> of(
      KeyFinder keys, Demand demand, Function<AggregateExpression, Optional<FoldedCall>> foldOf) {
    Map<AggregateExpression, FoldedCall> folded = new LinkedHashMap<>();
    demand.calls().forEach(call -> foldOf.apply(call).ifPresent(fold -> folded.put(call, fold)));
    List<AggregateExpression> others =
        demand.calls().stream().filter(call -> !folded.containsKey(call)).toList();
    // Each element of an exploded list counts, whether or not the aggregate looks at it.
    Stream<GroupKey> elements =
        keys.added().values().stream().filter(GroupKey.ByElement.class::isInstance);
    return keys.neededBy(demand.groups(), Set.of())
        .<Set<GroupKey>>map(
            needed ->
                Stream.concat(needed.stream(), elements)
                    .collect(Collectors.toCollection(LinkedHashSet::new)))
        .flatMap(
            groupKeys ->
                Outcome.all(
                        others,
                        call ->
                            WeightedCall.of(call)
                                .flatMap(weighted -> withNeed(weighted, keys, groupKeys)))
                    .flatMap(
                        needs -> {
                          Map<AggregateExpression, Counted> counted = new LinkedHashMap<>();
                          IntStream.range(0, others.size())
                              .forEach(call -> counted.put(others.get(call), needs.get(call)));
                          return keys.neededBy(
                                  folded.values().stream()
                                      .flatMap(call -> call.conditions().stream())
                                      .toList(),
                                  groupKeys)
                              .map(
                                  choosing ->
                                      new ValueCounts(
                                          keys, demand, groupKeys, folded, counted, choosing));
                        }))
        .require(
            counts -> counts.groupings().stream().allMatch(ValueCounts::hasFewConditions),
            "an aggregate and its groups depend on more than " + MOST_CONDITIONS + " conditions");
  }

  private static Outcome<Counted> withNeed(
      WeightedCall call, KeyFinder keys, Set<GroupKey> groupKeys) {
    return keys.neededBy(call.inputs(), groupKeys)
        .map(needed -> new Counted(call, new GroupingNeed(needed, call.detail())));
  }

  private static boolean hasFewConditions(Grouping grouping) {
    return grouping.keys().stream().filter(GroupKey.ByTruth.class::isInstance).count()
        <= MOST_CONDITIONS;
  }

  /** A fold's field is its own, so it is NULL on the rows of all other groupings. */
  private PartialLayout placeFields() {
    OutputFields fields = new OutputFields();
    List<Integer> ofGroups = groupKeys.stream().map(key -> fields.add("key", key.type())).toList();
    List<List<Integer>> ofGroupings = new ArrayList<>();
    for (GroupingNeed branch : branches) {
      List<Integer> taken = new ArrayList<>(ofGroups);
      branch.keys().forEach(key -> taken.add(fields.share("value", key.type(), taken)));
      if (branch.detail() == NeededDetail.COUNTS) {
        taken.add(fields.share("rows", ColumnType.Scalar.LONG, taken));
      }
      ofGroupings.add(taken);
    }
    if (groupings.size() > branches.size()) {
      List<Integer> taken = new ArrayList<>(ofGroups);
      choosingKeys.forEach(key -> taken.add(fields.share("value", key.type(), taken)));
      folds.forEach(
          fold -> taken.add(fields.add("fold", IndexAggregateEvaluator.of(fold).resultType())));
      ofGroupings.add(taken);
    }
    if (groupings.size() > 1) {
      fields.add("grouping", ColumnType.Scalar.INT);
    }
    return new PartialLayout(fields.struct(), ofGroupings);
  }

  List<Grouping> groupings() {
    return groupings;
  }

  PartialLayout layout() {
    return layout;
  }

  List<Attribute> output() {
    return output;
  }

  /**
   * Whether a reader that merges all its rows gives exactly one for each of the aggregate's groups.
   * The engine groups by stored value, so it takes Spark to merge -0.0 into 0.0.
   */
  private boolean hasOneRowAGroup() {
    Set<Optional<GroupKey>> whole =
        demand.groups().stream().map(keys::wholeKeyOf).collect(Collectors.toSet());
    return branches.isEmpty()
        && folded.values().stream().noneMatch(FoldedCall::needsSpark)
        && whole.equals(groupKeys.stream().map(Optional::of).collect(Collectors.toSet()))
        && groupKeys.stream().noneMatch(key -> key.type().isFloating());
  }

  /** The demand's groups and calls on a plan that gives these rows. */
  WeightedRows over(LogicalPlan rows, AggregateQuery.Answer answer) {
    Map<GroupKey, Attribute> held = fieldsOf(0, groupKeys);
    return new WeightedRows(
        rows,
        demand.groups().stream().map(group -> keys.onFields(group, held)).toList(),
        demand.calls().stream()
            .map(
                call ->
                    folded.containsKey(call)
                        ? result(folded.get(call), answer)
                        : result(requireNonNull(counted.get(call))))
            .toList());
  }

  private Expression result(FoldedCall call, AggregateQuery.Answer answer) {
    List<Integer> fields = layout.fieldsOfGrouping().get(branches.size());
    Function<Aggregate, Expression> field =
        fold -> output.get(fields.get(keysOfFolds().size() + folds.indexOf(fold)));
    if (answer == AggregateQuery.Answer.FINAL) {
      return call.ofFinal(field);
    }
    Map<GroupKey, Attribute> held = fieldsOf(branches.size(), keysOfFolds());
    return call.ofPartials(
        field,
        call.conditions().stream()
            .map(test -> onRowsOf(branches.size(), keys.onFields(test, held)))
            .toList());
  }

  /** A call's inputs are NULL on the rows of other groupings. */
  private Expression result(Counted counted) {
    int branch =
        IntStream.range(0, branches.size())
            .filter(each -> branches.get(each).serves(counted.need()))
            .findFirst()
            .orElseThrow();
    Map<GroupKey, Attribute> held = fieldsOf(branch, keysOf(branches.get(branch)));
    List<Expression> inputs =
        counted.call().inputs().stream()
            .map(input -> keys.onFields(input, held))
            .map(input -> onRowsOf(branch, input))
            .toList();
    List<Integer> fields = layout.fieldsOfGrouping().get(branch);
    Expression weight =
        counted.call().detail() == NeededDetail.COUNTS
            ? output.get(fields.get(fields.size() - 1))
            : Catalyst.literal(1);
    return counted.call().form().apply(inputs, weight);
  }

  private Expression onRowsOf(int grouping, Expression value) {
    return groupings.size() == 1
        ? value
        : Catalyst.when(
            new EqualTo(
                output.get(output.size() - 1), new Literal(grouping, DataTypes.IntegerType)),
            value);
  }

  private List<GroupKey> keysOfFolds() {
    return Stream.concat(groupKeys.stream(), choosingKeys.stream()).toList();
  }

  private List<GroupKey> keysOf(GroupingNeed branch) {
    return Stream.concat(groupKeys.stream(), branch.keys().stream()).toList();
  }

  private Map<GroupKey, Attribute> fieldsOf(int grouping, List<GroupKey> leadingKeys) {
    Map<GroupKey, Attribute> held = new HashMap<>();
    for (int key = 0; key < leadingKeys.size(); key++) {
      held.put(leadingKeys.get(key), output.get(layout.fieldsOfGrouping().get(grouping).get(key)));
    }
    return held;
  }
}
