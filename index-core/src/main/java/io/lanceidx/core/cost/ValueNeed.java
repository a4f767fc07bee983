package io.lanceidx.core.cost;

/** The most that a query needs to know of one column's values, from least to most. */
public enum ValueNeed {
  /** It only tests them, or wants the least or the greatest. */
  FEW_KEYS,
  /** Which of them occur. */
  PRESENCE,
  /** How often each occurs. */
  COUNTS,
  /** Which one each row holds, to combine it with another column, fold it or put it in a bucket. */
  EACH_ROW
}
