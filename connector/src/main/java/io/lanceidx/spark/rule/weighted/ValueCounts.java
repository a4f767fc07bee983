package io.lanceidx.spark.rule.weighted;

import java.util.ArrayList;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import io.lanceidx.spark.rule.catalyst.Catalyst;
import io.lanceidx.core.value.ColumnType;
import java.util.Comparator;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import java.util.HashMap;
import java.util.stream.IntStream;
import io.lanceidx.spark.rule.translate.KeyFinder;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import java.util.Map;
import io.lanceidx.core.query.NeededDetail;
import io.lanceidx.core.Outcome;
import io.lanceidx.spark.read.PartialLayout;
import java.util.Set;
import java.util.stream.Stream;

import io.lanceidx.core.query.Aggregate;

/**
 * The rows that stand in for a table under one aggregate: each combination of the values that it needs,
 * with the number of rows that hold it.
 *
 * <p>Calls that need different keys get different groupings, each with rows of its own, so columns are
 * never crossed needlessly. The groupings share fields of the same type, which keeps the rows of a
 * 200-column profile narrow.
 */
final class ValueCounts {
  /** Each condition splits the rows three ways (true, false, NULL), so six make up to 729 parts. */
  private static final int MOST_CONDITIONS = 6;

  /** What one grouping has beyond the keys of the groups, and in what detail. */
  private record Branch(Set<GroupKey> keys, NeededDetail detail) {
    boolean serves(Branch need) {
      return detail.and(need.detail) == detail && need.keys.stream().allMatch(key -> keys.contains(key) || KeyFinder.follows(key, keys));
    }
  }

  private final KeyFinder keys;
  private final List<Expression> groups;
  private final Set<GroupKey> groupKeys;
  private final List<WeightedCall> calls;
  private final int[] branchOfCall;
  private final List<Branch> branches = new ArrayList<>();
  private final List<ColumnType.Field> fields = new ArrayList<>();

  /** For each branch, the field of each of its keys, and then that of its count if it has one. */
  private final List<List<Integer>> fieldsOfBranch = new ArrayList<>();

  private final List<Attribute> output;

  private ValueCounts(KeyFinder keys, List<Expression> groups, Set<GroupKey> groupKeys, List<WeightedCall> calls, List<Branch> needs) {
    this.keys = keys;
    this.groups = groups;
    this.groupKeys = groupKeys;
    this.calls = calls;
    this.branchOfCall = new int[calls.size()];
    // The greatest needs come first, so that lesser ones can share their groupings.
    IntStream.range(0, calls.size())
        .boxed()
        .sorted(Comparator.<Integer, NeededDetail>comparing(call -> needs.get(call).detail()).thenComparing(call -> needs.get(call).keys().size()).reversed())
        .forEach(call -> branchOfCall[call] = branchFor(needs.get(call)));
    if (branches.isEmpty()) {
      branches.add(new Branch(Set.of(), NeededDetail.PRESENCE));
    }
    groupKeys.forEach(key -> addField("key", key.type()));
    branches.forEach(branch -> fieldsOfBranch.add(placeFields(branch)));
    if (branches.size() > 1) {
      addField("grouping", ColumnType.Scalar.INT);
    }
    this.output = List.copyOf(Catalyst.list(DataTypeUtils.toAttributes(layout().schema())));
  }

  static Outcome<ValueCounts> of(KeyFinder keys, Demand demand) {
    return Outcome.all(demand.calls(), WeightedCall::of)
        .flatMap(
            calls ->
                keys.neededBy(demand.groups(), Set.of())
                    .flatMap(
                        groupKeys ->
                            Outcome.all(calls, call -> keys.neededBy(call.inputs(), groupKeys).map(needed -> new Branch(needed, detailOf(call, keys, demand))))
                                .map(needs -> new ValueCounts(keys, demand.groups(), groupKeys, calls, needs))))
        .require(
            counts -> counts.groupings().stream().allMatch(ValueCounts::hasFewConditions),
            "an aggregate and its groups depend on more than " + MOST_CONDITIONS + " conditions");
  }

  /** An index finds its column's extreme over all selected rows, but not that of an expression or of each group. */
  private static NeededDetail detailOf(WeightedCall call, KeyFinder keys, Demand demand) {
    boolean stopsEarly = demand.shape() == Demand.Shape.UNGROUPED && call.inputs().stream().allMatch(keys::isColumn);
    return call.detail().isExtreme() && !stopsEarly ? NeededDetail.PRESENCE : call.detail();
  }

  private static boolean hasFewConditions(Grouping grouping) {
    return grouping.keys().stream().filter(GroupKey.ByTruth.class::isInstance).count() <= MOST_CONDITIONS;
  }

  private int branchFor(Branch need) {
    for (int branch = 0; branch < branches.size(); branch++) {
      if (branches.get(branch).serves(need)) {
        return branch;
      }
    }
    branches.add(need);
    return branches.size() - 1;
  }

  private List<Integer> placeFields(Branch branch) {
    List<Integer> taken = new ArrayList<>(IntStream.range(0, groupKeys.size()).boxed().toList());
    for (GroupKey key : branch.keys()) {
      taken.add(freeField("value", key.type(), taken));
    }
    if (branch.detail() == NeededDetail.COUNTS) {
      taken.add(freeField("rows", ColumnType.Scalar.LONG, taken));
    }
    return taken;
  }

  private int freeField(String role, ColumnType type, List<Integer> taken) {
    for (int position = groupKeys.size(); position < fields.size(); position++) {
      ColumnType.Field field = fields.get(position);
      if (field.name().startsWith(role) && field.type().equals(type) && !taken.contains(position)) {
        return position;
      }
    }
    addField(role, type);
    return fields.size() - 1;
  }

  /** Spark finds a relation's fields by name, so each gets its number. */
  private void addField(String role, ColumnType type) {
    fields.add(new ColumnType.Field(role + "_" + fields.size(), type));
  }

  List<Grouping> groupings() {
    return branches.stream().map(this::groupingOf).toList();
  }

  /** The one row of an extreme has that value where a key would be. */
  private Grouping groupingOf(Branch branch) {
    List<GroupKey> all = keysOf(branch);
    return switch (branch.detail()) {
      case COUNTS -> new Grouping(all, List.of(Aggregate.COUNT_ROWS));
      case PRESENCE -> new Grouping(all, List.of());
      case LEAST -> new Grouping(List.of(), List.of(Aggregate.Kind.MIN.of(((GroupKey.ByValue) all.get(0)).column())));
      case GREATEST -> new Grouping(List.of(), List.of(Aggregate.Kind.MAX.of(((GroupKey.ByValue) all.get(0)).column())));
    };
  }

  PartialLayout layout() {
    return new PartialLayout(new ColumnType.Struct(fields), fieldsOfBranch);
  }

  List<Attribute> output() {
    return output;
  }

  /** The demand's groups and calls on a plan that gives these rows. */
  WeightedRows over(LogicalPlan rows) {
    Map<GroupKey, Attribute> held = fieldsOf(0, List.copyOf(groupKeys));
    return new WeightedRows(
        rows, groups.stream().map(group -> keys.onFields(group, held)).toList(), IntStream.range(0, calls.size()).mapToObj(this::result).toList());
  }

  /** A call's inputs are NULL on the rows of other groupings. */
  private Expression result(int position) {
    WeightedCall call = calls.get(position);
    int branch = branchOfCall[position];
    Map<GroupKey, Attribute> held = fieldsOf(branch, keysOf(branches.get(branch)));
    List<Expression> inputs =
        call.inputs().stream().map(input -> keys.onFields(input, held)).map(input -> branches.size() > 1 ? Catalyst.when(isRowOf(branch), input) : input).toList();
    List<Integer> filled = fieldsOfBranch.get(branch);
    Expression weight = call.detail() == NeededDetail.COUNTS ? output.get(filled.get(filled.size() - 1)) : Catalyst.literal(1);
    return call.form().apply(inputs, weight);
  }

  private Expression isRowOf(int branch) {
    return new EqualTo(output.get(output.size() - 1), new Literal(branch, DataTypes.IntegerType));
  }

  private List<GroupKey> keysOf(Branch branch) {
    return Stream.concat(groupKeys.stream(), branch.keys().stream()).toList();
  }

  private Map<GroupKey, Attribute> fieldsOf(int branch, List<GroupKey> leadingKeys) {
    Map<GroupKey, Attribute> held = new HashMap<>();
    for (int key = 0; key < leadingKeys.size(); key++) {
      held.put(leadingKeys.get(key), output.get(fieldsOfBranch.get(branch).get(key)));
    }
    return held;
  }
}
