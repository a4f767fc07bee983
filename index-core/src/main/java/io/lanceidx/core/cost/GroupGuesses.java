package io.lanceidx.core.cost;

/**
 * How many groups a key is taken to make where nothing counts them. These are chosen, not measured,
 * and only ever decide between two ways that are both safe.
 */
public final class GroupGuesses {
  /** People group times and scores into about this many buckets. */
  public static final long BUCKETS = 100;

  /** The same for the columns of a dimension that is not a Lance table. */
  public static final long LOOKED_UP = 100;

  private GroupGuesses() {}
}
