package io.lanceidx.spark.rule;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.Detail;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.spark.read.PartialLayout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.DataTypes;

/**
 * The rows that stand in for the table under one aggregate. Calls that need different keys get
 * different groupings, each with rows of its own, so columns are never crossed needlessly. The
 * groupings share fields of the same type, which keeps the rows of a 200-column profile narrow.
 */
final class ValueCounts {
  /** Each condition among the keys can triple the parts that the selected rows are split into. */
  private static final int MOST_CONDITIONS = 6;

  /** What a grouping has beyond the groups' keys, and whether its rows are counted. */
  private record Branch(Set<GroupKey> keys, Detail detail) {
    boolean serves(Branch need) {
      return detail.and(need.detail) == detail
          && need.keys.stream().allMatch(key -> keys.contains(key) || Keys.follows(key, keys));
    }
  }

  private final Keys keys;
  private final Set<GroupKey> groupKeys;
  private final List<Branch> branches = new ArrayList<>();
  private final IdentityHashMap<WeightedCall, Integer> branchOfCall = new IdentityHashMap<>();
  private final List<ColumnType.Field> fields = new ArrayList<>();
  private final List<List<Integer>> slots = new ArrayList<>();
  private final List<Attribute> output;

  private ValueCounts(
      Keys keys, Set<GroupKey> groupKeys, List<WeightedCall> calls, List<Branch> needs) {
    this.keys = keys;
    this.groupKeys = groupKeys;
    // The greatest needs come first, so that lesser ones can share their groupings.
    IntStream.range(0, calls.size())
        .boxed()
        .sorted(
            Comparator.<Integer, Detail>comparing(call -> needs.get(call).detail())
                .thenComparing(call -> needs.get(call).keys().size())
                .reversed())
        .forEach(call -> branchOfCall.put(calls.get(call), branchFor(needs.get(call))));
    if (branches.isEmpty()) {
      branches.add(new Branch(Set.of(), Detail.PRESENCE));
    }
    groupKeys.forEach(key -> addField("key", key.type()));
    branches.forEach(branch -> slots.add(placeFields(branch)));
    if (branches.size() > 1) {
      addField("grouping", ColumnType.Scalar.INT);
    }
    this.output = List.copyOf(Catalyst.list(DataTypeUtils.toAttributes(layout().schema())));
  }

  static Outcome<ValueCounts> of(Keys keys, List<Expression> groups, List<WeightedCall> calls) {
    return keys.neededBy(groups, Set.of())
        .flatMap(
            groupKeys ->
                Outcome.all(
                        calls,
                        call ->
                            keys.neededBy(call.inputs(), groupKeys)
                                .map(needed -> new Branch(needed, call.detail())))
                    .map(needs -> new ValueCounts(keys, groupKeys, calls, needs)))
        .require(
            counts -> counts.groupings().stream().allMatch(ValueCounts::hasFewConditions),
            "an aggregate and its groups depend on more than " + MOST_CONDITIONS + " conditions");
  }

  private static boolean hasFewConditions(Grouping grouping) {
    return grouping.keys().stream().filter(GroupKey.ByTruth.class::isInstance).count()
        <= MOST_CONDITIONS;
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
    if (branch.detail() == Detail.COUNTS) {
      taken.add(freeField("rows", ColumnType.Scalar.LONG, taken));
    }
    return taken;
  }

  private int freeField(String role, ColumnType type, List<Integer> taken) {
    for (int slot = groupKeys.size(); slot < fields.size(); slot++) {
      ColumnType.Field field = fields.get(slot);
      if (field.name().startsWith(role) && field.type().equals(type) && !taken.contains(slot)) {
        return slot;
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
    return branches.stream()
        .map(
            branch ->
                new Grouping(
                    keysOf(branch),
                    branch.detail() == Detail.COUNTS
                        ? List.of(new Aggregate.CountRows())
                        : List.of()))
        .toList();
  }

  PartialLayout layout() {
    return new PartialLayout(new ColumnType.Struct(fields), slots);
  }

  List<Attribute> output() {
    return output;
  }

  /** One of the expressions that the groups are made from, on these rows. */
  Expression groupValue(Expression source) {
    return keys.onFields(source, fieldsOf(0, List.copyOf(groupKeys)));
  }

  /** The call's result on these rows. Its inputs are NULL on the rows of other groupings. */
  Expression result(WeightedCall call) {
    int branch = requireNonNull(branchOfCall.get(call));
    Map<GroupKey, Attribute> held = fieldsOf(branch, keysOf(branches.get(branch)));

    List<Expression> inputs =
        call.inputs().stream()
            .map(input -> keys.onFields(input, held))
            .map(input -> branches.size() > 1 ? Catalyst.when(isRowOf(branch), input) : input)
            .toList();
    List<Integer> filled = slots.get(branch);
    Expression weight =
        call.detail() == Detail.COUNTS
            ? output.get(filled.get(filled.size() - 1))
            : Catalyst.literal(1);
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
      held.put(leadingKeys.get(key), output.get(slots.get(branch).get(key)));
    }
    return held;
  }
}
