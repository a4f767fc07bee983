package io.lanceidx.spark.compat;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * What Scala generates for a logical node, for ours. By default they give the rows of their first
 * child.
 */
public abstract class CustomPlan extends LogicalPlan {
  /** What its constructor was given, in order. Spark copies a node by passing them again. */
  protected abstract List<Object> arguments();

  protected abstract List<LogicalPlan> inputs();

  protected abstract LogicalPlan withInputs(List<LogicalPlan> inputs);

  @Override
  public Statistics stats() {
    return inputs().get(0).stats();
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return inputs().get(0).output().toList();
  }

  @Override
  public final scala.collection.immutable.List<LogicalPlan> children() {
    return Catalyst.seq(inputs());
  }

  @SuppressWarnings({"MissingOverride", "AmbiguousMethodReference"}) // The form of Scala 2.12.
  public final LogicalPlan withNewChildrenInternal(
      scala.collection.IndexedSeq<LogicalPlan> children) {
    return withInputs(List.copyOf(Catalyst.list(children)));
  }

  @SuppressWarnings("MissingOverride") // The form of Scala 2.13.
  public final LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> children) {
    return withInputs(List.copyOf(Catalyst.list(children)));
  }

  @Override
  public final int productArity() {
    return arguments().size();
  }

  @Override
  public final Object productElement(int position) {
    return arguments().get(position);
  }

  @Override
  public final boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof CustomPlan node
        && canEqual(node)
        && arguments().equals(node.arguments());
  }

  @Override
  public final int hashCode() {
    return arguments().hashCode();
  }
}
