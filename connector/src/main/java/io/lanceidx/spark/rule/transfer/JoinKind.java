package io.lanceidx.spark.rule.transfer;

import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Join;

/** What a join does with the rows that have no match. */
enum JoinKind {
  INNER,
  SEMI,
  /** All left rows count, with or without a match: a left outer, an anti or an existence join. */
  KEEPS_LEFT,
  KEEPS_RIGHT;

  /** Empty for any other, such as a full outer join. */
  static Optional<JoinKind> of(Join join) {
    JoinType type = join.joinType();
    if (type instanceof InnerLike || type instanceof ExistenceJoin) {
      return Optional.of(type instanceof InnerLike ? INNER : KEEPS_LEFT);
    }
    return Optional.ofNullable(
        Map.of(
                LeftSemi$.MODULE$,
                SEMI,
                LeftAnti$.MODULE$,
                KEEPS_LEFT,
                LeftOuter$.MODULE$,
                KEEPS_LEFT,
                RightOuter$.MODULE$,
                KEEPS_RIGHT)
            .get(type));
  }

  /** Whether that side's rows without a match make no difference. */
  boolean dropsUnmatched(boolean left) {
    return this != (left ? KEEPS_LEFT : KEEPS_RIGHT);
  }

  /** Whether it may give rows in which that side's columns are NULL. */
  boolean pads(boolean left) {
    return this == (left ? KEEPS_RIGHT : KEEPS_LEFT);
  }
}
