package io.lanceidx.spark.rule.transfer;

import io.lanceidx.core.exec.JoinKeys;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** A table below a join, which can be narrowed to the rows that have some keys. */
sealed interface JoinInput permits LanceInput, ForeignInput {
  /** About how many values Spark would take from it. */
  double values();

  /** Whether it has about one row for each of so many keys, which then rule out none. */
  default boolean hasAbout(int keys) {
    return false;
  }

  /** A guess at the distinct values of a column. */
  long likelyKeys(Attribute column);

  /** Returns whether exactly the rows that pass the keys' test remain. */
  boolean narrow(Attribute column, JoinKeys keys, Object join);

  /** The table with its filters. */
  LogicalPlan toPlan();
}
