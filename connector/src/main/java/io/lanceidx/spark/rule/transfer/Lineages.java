package io.lanceidx.spark.rule.transfer;

import io.lanceidx.spark.compat.Catalyst;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;

/** Follows a column through the kinds of node that are known to pass its values on. */
final class Lineages {
  private Lineages() {}

  /** {@code inputs} has the same function for each of the node's children. */
  static Lineage of(Attribute column, LogicalPlan node, List<Function<Attribute, Lineage>> inputs) {
    Lineage below = below(column, node, inputs);
    return node.expressions().forall(Expression::deterministic) ? below : below.withoutTargets();
  }

  private static Lineage below(
      Attribute column, LogicalPlan node, List<Function<Attribute, Lineage>> inputs) {
    int position =
        Catalyst.list(node.output()).stream()
            .map(Attribute::exprId)
            .toList()
            .indexOf(column.exprId());
    // A stream's state holds the rows of earlier batches, which saw other versions of the tables.
    if (position < 0 || inputs.isEmpty() || node.isStreaming()) {
      return Lineage.UNKNOWN;
    }
    Function<Attribute, Lineage> input = inputs.get(0);
    if (node instanceof Project project) {
      return plain((Expression) project.projectList().apply(position))
          .map(input)
          .orElse(Lineage.UNKNOWN);
    }
    if (node instanceof Aggregate aggregate) {
      return plain((Expression) aggregate.aggregateExpressions().apply(position))
          .filter(key -> aggregate.groupingExpressions().exists(key::semanticEquals))
          .map(input)
          .orElse(Lineage.UNKNOWN);
    }
    if (node instanceof Union) {
      return IntStream.range(0, inputs.size())
          .mapToObj(
              child ->
                  inputs.get(child).apply(node.children().apply(child).output().apply(position)))
          .reduce(Lineage::plus)
          .orElseThrow();
    }
    if (node instanceof Join join) {
      boolean left = join.left().outputSet().contains(column);
      Lineage side = inputs.get(left ? 0 : 1).apply(column);
      return JoinKind.of(join).filter(kind -> !kind.pads(left)).isPresent()
          ? side
          : side.withoutTargets();
    }
    if (node instanceof Window window) {
      return window.partitionSpec().exists(column::semanticEquals)
          ? input.apply(column)
          : input.apply(column).withoutTargets();
    }
    if (node instanceof Filter || node instanceof Sort || node instanceof RepartitionOperation) {
      return input.apply(column);
    }
    return node instanceof GlobalLimit || node instanceof LocalLimit
        ? input.apply(column).withoutTargets()
        : Lineage.UNKNOWN;
  }

  /** The column that the expression is, perhaps under another name or as a wider integer. */
  static Optional<Attribute> plain(Expression expression) {
    return Catalyst.withoutWidening(expression instanceof Alias alias ? alias.child() : expression)
            instanceof Attribute column
        ? Optional.of(column)
        : Optional.empty();
  }
}
