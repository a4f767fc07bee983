package io.lanceidx.spark.rule.transfer;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.exec.CensusTaker;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.TableRead;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;

/**
 * Narrows the tables below joins by each other's keys, while the query is planned. This is
 * predicate transfer (Yang, Zhao, Yu and Koutris, 2024).
 *
 * <p>In {@code sales JOIN customers JOIN cities WHERE city = 'Oslo'}, the keys of that city narrow
 * the customers, and theirs narrow the sales. Keys also travel back, from the remaining sales to a
 * large table of products. A join that has nothing left to do is dropped.
 */
public final class KeyTransfer {
  /**
   * A part of the plan.
   *
   * @param rebuilt takes the columns that the plan above it uses
   * @param table present if it is just one Lance table, filtered and projected
   */
  private record Part(
      Function<Attribute, Lineage> lineage,
      Function<Set<ExprId>, LogicalPlan> rebuilt,
      @Nullable LanceInput table) {}

  /** A join without one of its sides, if the keys that it sent have done that side's work. */
  private interface Replacement {
    Optional<LogicalPlan> giving(Set<ExprId> used);
  }

  private final List<KeyPath> paths = new ArrayList<>();
  private @Nullable CensusTaker taker;

  private KeyTransfer() {}

  public static LogicalPlan in(LogicalPlan plan) {
    return new KeyTransfer().run(plan);
  }

  private LogicalPlan run(LogicalPlan plan) {
    Set<ExprId> result = idsOf(Catalyst.list(plan.output()));
    if (!plan.exists(
        node -> node instanceof Join && node.exists(leaf -> readOf(leaf).isPresent()))) {
      return plan;
    }
    Part whole = visit(plan, result, false);
    // The smallest tables go first, so the largest have been narrowed by the time that they are
    // read.
    for (Optional<KeyPath> path = nextPath(); path.isPresent(); path = nextPath()) {
      path.get().follow(requireNonNull(taker));
    }
    return inOrder(whole.rebuilt().apply(result), plan);
  }

  private Optional<KeyPath> nextPath() {
    return paths.stream().filter(KeyPath::isDue).min(Comparator.comparingLong(KeyPath::rows));
  }

  private static Optional<TableRead> readOf(LogicalPlan node) {
    return node instanceof DataSourceV2Relation relation
            && relation.table() instanceof LanceTable table
            && !table.isJoined()
            && table.pushdown().isEmpty()
        ? Optional.of(table.read(relation.options()))
            .filter(read -> read.whyNothingIsPushed().isEmpty())
        : Optional.empty();
  }

  private Part visit(LogicalPlan node, Set<ExprId> used, boolean belowJoin) {
    Optional<Part> input =
        belowJoin ? lanceInput(node, used).or(() -> foreignInput(node)) : Optional.empty();
    if (input.isPresent()) {
      return input.get();
    }
    Set<ExprId> below = usedBelow(node, used);
    List<Part> children =
        Catalyst.list(node.children()).stream()
            .map(child -> visit(child, below, belowJoin || node instanceof Join))
            .toList();
    List<Function<Attribute, Lineage>> lineages = children.stream().map(Part::lineage).toList();
    return new Part(
        column -> Lineages.of(column, node, lineages),
        node instanceof Join join
            ? joining(join, children, used)
            : needed -> rebuilt(node, children, needed),
        node instanceof Project project
                && project
                    .projectList()
                    .forall(column -> Lineages.plain((Expression) column).isPresent())
            ? children.get(0).table()
            : null);
  }

  private Optional<Part> lanceInput(LogicalPlan node, Set<ExprId> used) {
    LogicalPlan leaf =
        node instanceof Filter filter && filter.condition().deterministic() ? filter.child() : node;
    return readOf(leaf)
        .map(
            read -> {
              taker = taker == null ? new CensusTaker(read.options().joinCosts()) : taker;
              LanceInput table =
                  new LanceInput(
                      (DataSourceV2Relation) leaf,
                      read,
                      node instanceof Filter filter
                          ? Catalyst.conjuncts(filter.condition())
                          : List.of(),
                      (int)
                          idsOf(Catalyst.list(leaf.output())).stream()
                              .filter(used::contains)
                              .count(),
                      taker);
              return new Part(
                  column ->
                      table
                          .keyOf(column)
                          .map(key -> Lineage.of(table, column))
                          .orElse(Lineage.UNKNOWN),
                  needed -> table.toPlan(),
                  table);
            });
  }

  private static Optional<Part> foreignInput(LogicalPlan node) {
    return ForeignInput.of(node)
        .map(
            table ->
                new Part(
                    column ->
                        node.outputSet().contains(column)
                            ? Lineage.of(table, column)
                            : Lineage.UNKNOWN,
                    needed -> table.toPlan(),
                    null));
  }

  /** Notes the join's paths, and returns how to rebuild it. */
  private Function<Set<ExprId>, LogicalPlan> joining(
      Join join, List<Part> sides, Set<ExprId> used) {
    JoinKind kind = JoinKind.of(join).orElse(null);
    List<Expression> conjuncts = Catalyst.conjunctsOf(join);
    List<Replacement> replacements = new ArrayList<>();
    for (int sender = 0; kind != null && sender < sides.size(); sender++) {
      Part own = sides.get(sender);
      Part other = sides.get(1 - sender);
      for (Expression test : kind.dropsUnmatched(sender == 1) ? conjuncts : List.<Expression>of()) {
        Attribute key = keyIn(test, join, sender).orElse(null);
        Attribute otherKey = keyIn(test, join, 1 - sender).orElse(null);
        if (key == null
            || otherKey == null
            || own.lineage().apply(key).sources().isEmpty()
            || other.lineage().apply(otherKey).targets().isEmpty()) {
          continue;
        }
        LogicalPlan side = join.children().apply(sender);
        boolean mayReplace =
            conjuncts.size() == 1
                && own.table() != null
                && own.table().isCountedExactly()
                && (kind == JoinKind.INNER || (kind == JoinKind.SEMI && sender == 1));
        KeyPath.Role role =
            !mayReplace || givesMore(side, key, otherKey, used)
                ? KeyPath.Role.GIVES_COLUMNS
                : kind == JoinKind.SEMI ? KeyPath.Role.ONLY_TESTS : KeyPath.Role.ONLY_MATCHES;
        KeyPath path =
            new KeyPath(join, own.lineage().apply(key), other.lineage().apply(otherKey), role);
        paths.add(path);
        if (mayReplace) {
          replacements.add(
              needed ->
                  Optional.of(other)
                      .filter(
                          any ->
                              !givesMore(side, key, otherKey, needed)
                                  && (kind == JoinKind.SEMI
                                      ? path.leavesOnlyMatches()
                                      : path.leavesSingleMatches()))
                      .map(rest -> alone(rest, key, otherKey, needed)));
        }
      }
    }
    return needed ->
        replacements.stream()
            .flatMap(replacement -> replacement.giving(needed).stream())
            .findFirst()
            .orElseGet(() -> rebuilt(join, sides, needed));
  }

  /** The side that is left of a join. Its own key stands in for that of the other side. */
  private static LogicalPlan alone(
      Part rest, Attribute droppedKey, Attribute key, Set<ExprId> used) {
    if (!used.contains(droppedKey.exprId())) {
      return rest.rebuilt().apply(used);
    }
    LogicalPlan rows =
        rest.rebuilt()
            .apply(
                Stream.concat(used.stream(), Stream.of(key.exprId())).collect(Collectors.toSet()));
    List<NamedExpression> columns = new ArrayList<>(Catalyst.list(rows.output()));
    columns.removeIf(column -> !used.contains(column.exprId()));
    columns.add(Catalyst.as(key, droppedKey));
    return new Project(Catalyst.seq(columns), rows);
  }

  /**
   * Whether the plan above uses a column of the side that the other side's key can't stand in for.
   */
  private static boolean givesMore(
      LogicalPlan side, Attribute key, Attribute otherKey, Set<ExprId> used) {
    return side.output()
        .exists(
            column ->
                used.contains(column.exprId())
                    && !(column.semanticEquals(key) && key.dataType().equals(otherKey.dataType())));
  }

  /** That side's column, if the test is an equality of one such on each side. */
  private static Optional<Attribute> keyIn(Expression test, Join join, int side) {
    return test instanceof EqualTo equal
            && SparkTypes.orderedOf(equal.left().dataType()).isPresent()
        ? Stream.of(equal.left(), equal.right())
            .flatMap(key -> Lineages.plain(key).stream())
            .filter(join.children().apply(side).outputSet()::contains)
            .findFirst()
        : Optional.empty();
  }

  private static LogicalPlan rebuilt(LogicalPlan node, List<Part> children, Set<ExprId> used) {
    Set<ExprId> below = usedBelow(node, used);
    List<LogicalPlan> plans = children.stream().map(child -> child.rebuilt().apply(below)).toList();
    if (node instanceof Project project
        && !keptOf(project, used).equals(Catalyst.list(project.projectList()))) {
      return new Project(Catalyst.seq(keptOf(project, used)), plans.get(0));
    }
    return plans.isEmpty()
        ? node
        : node.withNewChildren(
            Catalyst.seq(
                IntStream.range(0, plans.size())
                    .mapToObj(
                        child ->
                            takesByName(node)
                                ? plans.get(child)
                                : inOrder(plans.get(child), node.children().apply(child)))
                    .toList()));
  }

  /** Some nodes take their inputs' columns by position, and a dropped join has changed those. */
  private static LogicalPlan inOrder(LogicalPlan plan, LogicalPlan before) {
    return plan.output().equals(before.output())
        ? plan
        : new Project(
            Catalyst.seq(List.<NamedExpression>copyOf(Catalyst.list(before.output()))), plan);
  }

  private static boolean takesByName(LogicalPlan node) {
    return node instanceof Project
        || node instanceof Aggregate
        || node instanceof Filter
        || node instanceof Join;
  }

  /** A dropped join no longer needs its key from the other side, which may then be dropped too. */
  private static Set<ExprId> usedBelow(LogicalPlan node, Set<ExprId> used) {
    if (node instanceof Project project) {
      return idsOf(
          keptOf(project, used).stream()
              .flatMap(column -> Catalyst.list(((Expression) column).references().toSeq()).stream())
              .toList());
    }
    if (takesByName(node)) {
      Set<ExprId> ids = idsOf(Catalyst.list(node.references().toSeq()));
      ids.addAll(node instanceof Aggregate ? Set.of() : used);
      return ids;
    }
    return idsOf(
        Catalyst.list(node.children()).stream()
            .flatMap(child -> Catalyst.list(child.output()).stream())
            .toList());
  }

  private static List<NamedExpression> keptOf(Project project, Set<ExprId> used) {
    return Catalyst.list(project.projectList()).stream()
        .filter(column -> used.contains(column.exprId()))
        .toList();
  }

  private static Set<ExprId> idsOf(List<Attribute> columns) {
    return columns.stream().map(Attribute::exprId).collect(Collectors.toCollection(HashSet::new));
  }
}
