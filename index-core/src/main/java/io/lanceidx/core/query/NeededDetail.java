package io.lanceidx.core.query;

/** How much a query needs to know about the values that some rows hold. */
public enum NeededDetail {
  /** Only the least value that is not NULL. */
  LEAST,
  /** Only the greatest value that is not NULL. */
  GREATEST,
  /** Which values occur. */
  PRESENCE,
  /** How often each value occurs. */
  COUNTS;

  public boolean isExtreme() {
    return this == LEAST || this == GREATEST;
  }

  /** The least detail that answers both. */
  public NeededDetail and(NeededDetail other) {
    if (this == other) {
      return this;
    }
    return this == COUNTS || other == COUNTS ? COUNTS : PRESENCE;
  }
}
