package io.lanceidx.core.query;

/** How much a query needs to know about the values that some rows hold. */
public enum NeededDetail {
  /** The least that is not NULL. */
  LEAST,
  /** The greatest that is not NULL. */
  GREATEST,
  /** Which occur. */
  PRESENCE,
  /** How often each occurs. */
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
