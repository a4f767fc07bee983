package io.lanceidx.spark.compat;

import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/** The same as {@link CustomExec}, for a logical node. */
public abstract class CustomPlan extends LogicalPlan {
  private final List<Object> arguments;
  private final scala.collection.immutable.List<LogicalPlan> children;

  protected CustomPlan(Object... arguments) {
    this.arguments = List.of(arguments);
    this.children = Catalyst.childrenAmong(this.arguments, LogicalPlan.class);
  }

  /** The node that runs it, on these plans of its children. */
  public abstract SparkPlan toPhysical(List<SparkPlan> children);

  @Override
  public final scala.collection.immutable.List<LogicalPlan> children() {
    return children;
  }

  @SuppressWarnings({"MissingOverride", "AmbiguousMethodReference"}) // The form of Scala 2.12.
  public final LogicalPlan withNewChildrenInternal(
      scala.collection.IndexedSeq<LogicalPlan> others) {
    return legacyWithNewChildren(others.toList());
  }

  @SuppressWarnings("MissingOverride") // The form of Scala 2.13.
  public final LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> others) {
    return legacyWithNewChildren(others.toList());
  }

  @Override
  public final int productArity() {
    return arguments.size();
  }

  @Override
  public final Object productElement(int position) {
    return arguments.get(position);
  }

  @Override
  public final boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof CustomPlan node && canEqual(node) && arguments.equals(node.arguments);
  }

  @Override
  public final int hashCode() {
    return arguments.hashCode();
  }
}
