package io.lanceidx.spark.rule.weighted;

import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Option;

/**
 * One input of a join.
 *
 * @param relation present if it can give weighted rows
 * @param isOutput false for the side that a semi or anti join only looks at
 * @param isPadded whether an outer join gives rows in which all its columns are NULL
 */
record JoinSide(
    LogicalPlan plan,
    Optional<WeightedRelation> relation,
    boolean isOutput,
    boolean isPadded,
    Option<HintInfo> hint) {
  static JoinSide left(Join join) {
    boolean padded =
        join.joinType().equals(RightOuter$.MODULE$) || join.joinType().equals(FullOuter$.MODULE$);
    return new JoinSide(
        join.left(), Optional.empty(), /* isOutput= */ true, padded, join.hint().leftHint());
  }

  static JoinSide right(Join join) {
    boolean padded =
        join.joinType().equals(LeftOuter$.MODULE$) || join.joinType().equals(FullOuter$.MODULE$);
    return new JoinSide(
        join.right(),
        Optional.empty(),
        !looksOnly(join.joinType()),
        padded,
        join.hint().rightHint());
  }

  /** Others, such as the single join of a scalar subquery, count their matches. */
  static boolean isKnown(JoinType type) {
    return looksOnly(type)
        || type instanceof InnerLike
        || Set.of(LeftOuter$.MODULE$, RightOuter$.MODULE$, FullOuter$.MODULE$).contains(type);
  }

  private static boolean looksOnly(JoinType type) {
    return type.equals(LeftSemi$.MODULE$)
        || type.equals(LeftAnti$.MODULE$)
        || type instanceof ExistenceJoin;
  }

  JoinSide withRelation() {
    return new JoinSide(plan, WeightedRelation.of(plan), isOutput, isPadded, hint);
  }

  /** Whether the expression uses columns, and only this side's. */
  boolean gives(Expression expression) {
    return expression.references().nonEmpty() && expression.references().subsetOf(plan.outputSet());
  }

  boolean hasHint() {
    return hint.isDefined() && hint.get().strategy().isDefined();
  }

  boolean isBroadcastByHint() {
    return hasHint() && hint.get().strategy().get().equals(BROADCAST$.MODULE$);
  }
}
