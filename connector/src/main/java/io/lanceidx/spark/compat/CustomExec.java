package io.lanceidx.spark.compat;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/**
 * What Scala generates for a physical node, for ours. By default they give the rows of their first
 * child.
 */
public abstract class CustomExec extends SparkPlan {
  private static final long serialVersionUID = 1L;

  private final List<Object> arguments;
  private final scala.collection.immutable.List<SparkPlan> children;

  /**
   * All that the subclass's constructor was given, in order, its children included. Spark copies a
   * node by passing them again.
   */
  protected CustomExec(Object... arguments) {
    this.arguments = List.of(arguments);
    this.children = Catalyst.childrenAmong(this.arguments, SparkPlan.class);
  }

  protected final SparkPlan child() {
    return children.head();
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return child().output().toList();
  }

  @Override
  public final scala.collection.immutable.List<SparkPlan> children() {
    return children;
  }

  @SuppressWarnings({"MissingOverride", "AmbiguousMethodReference"}) // The form of Scala 2.12.
  public final SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> others) {
    return legacyWithNewChildren(others.toList());
  }

  @SuppressWarnings("MissingOverride") // The form of Scala 2.13.
  public final SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> others) {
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
    return other instanceof CustomExec node && canEqual(node) && arguments.equals(node.arguments);
  }

  @Override
  public final int hashCode() {
    return arguments.hashCode();
  }
}
