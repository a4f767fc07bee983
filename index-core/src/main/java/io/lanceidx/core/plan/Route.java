package io.lanceidx.core.plan;

import java.util.Locale;

/** How a fragment is answered. One query can mix all three. */
public enum Route {
  /** The manifest settles it. Nothing is read. */
  METADATA,
  /** Indexes serve every column. Only index and deletion files are read. */
  INDEX,
  /** Some column is read from the data files; the others may still come from indexes. */
  SCAN;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
