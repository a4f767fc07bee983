package io.lanceidx.core.table;

import java.util.Locale;

/** The kinds of Lance index that can be read. */
public enum IndexKind {
  /** One posting a distinct value, NULL included. */
  BITMAP,
  /** Every row's value and id, sorted by value, in pages. */
  BTREE,
  /** One posting a distinct element of a list column. It knows nothing of NULLs. */
  LABEL_LIST;

  /** Whether it lists each row once, under its value. */
  public boolean holdsValues() {
    return this != LABEL_LIST;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
