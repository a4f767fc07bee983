package io.lanceidx.core.cost;

/** The most that a query needs to know of one column's values, from least to most. */
public enum ValueNeed {
  /** It only tests them, or wants the least or the greatest. */
  FEW_KEYS,
  /** Which of them occur. */
  PRESENCE,
  /** How often each occurs. */
  COUNTS,
  /** Which occur together with those of another column. */
  COMBINATIONS
}
