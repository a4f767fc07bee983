package io.lanceidx.core.query;

import java.io.Serializable;
import java.util.List;

/**
 * An ORDER BY with a LIMIT. A reader may leave out any row that can't be among the first.
 *
 * @param keys the leading sort keys that are plain columns; at least one
 */
public record TopRows(List<SortKey> keys, Ties ties, int rows) implements Serializable {
  /** What is known of rows that agree in all the keys. */
  public enum Ties {
    /** Any of them will do. */
    FREE,
    /** Spark sorts them by something more, so it needs them all. */
    BROKEN_LATER
  }

  public TopRows {
    keys = List.copyOf(keys);
  }

  @Override
  public String toString() {
    return "ORDER BY " + keys + " LIMIT " + rows;
  }
}
