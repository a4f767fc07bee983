package io.lanceidx.spark.rule.driver;

import io.lanceidx.spark.rule.catalyst.Catalyst;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * A scan with the subqueries and dimensions that it waits for. It gives the rows of its first
 * child, the scan. The other children are the dimensions.
 */
public final class LateInputs extends LogicalPlan {
  /** The scalar subqueries, and then every column of the dimensions, so that Spark prunes none. */
  private final scala.collection.immutable.List<Expression> used;

  private final scala.collection.immutable.List<LogicalPlan> children;

  public LateInputs(
      scala.collection.Seq<Expression> used, scala.collection.Seq<LogicalPlan> children) {
    this.used = used.toList();
    this.children = children.toList();
  }

  public static LogicalPlan of(
      LogicalPlan scan, List<Expression> scalars, List<LogicalPlan> dimensions) {
    List<Expression> used = new ArrayList<>(scalars);
    List<LogicalPlan> children = new ArrayList<>(List.of(scan));
    children.addAll(dimensions);
    children.forEach(child -> used.addAll(Catalyst.list(child.output())));
    return new LateInputs(Catalyst.seq(used), Catalyst.seq(children));
  }

  List<Expression> scalars() {
    return Catalyst.list(used).stream().filter(input -> !(input instanceof Attribute)).toList();
  }

  @Override
  public Statistics stats() {
    return children.head().stats();
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return children.head().output().toList();
  }

  @Override
  public scala.collection.immutable.List<LogicalPlan> children() {
    return children;
  }

  @SuppressWarnings({"MissingOverride", "AmbiguousMethodReference"}) // The form of Scala 2.12.
  public LogicalPlan withNewChildrenInternal(scala.collection.IndexedSeq<LogicalPlan> children) {
    return new LateInputs(used, children);
  }

  @SuppressWarnings("MissingOverride") // The form of Scala 2.13.
  public LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> children) {
    return new LateInputs(used, children);
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int position) {
    return position == 0 ? used : children;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof LateInputs;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LateInputs node
        && used.equals(node.used)
        && children.equals(node.children);
  }

  @Override
  public int hashCode() {
    return Objects.hash(used, children);
  }
}
