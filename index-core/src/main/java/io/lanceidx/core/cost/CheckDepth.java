package io.lanceidx.core.cost;

/** How far a task checks an index before it trusts it. Each verdict is cached. */
public enum CheckDepth {
  NONE("unchecked"),
  /** That it lists each live row exactly once. This reads all of the index. */
  LISTING("checked"),
  /** That it lists each live row under its stored value. This reads the column too. */
  VALUES("compared with the column"),
  /** The same, but the first query in a JVM reads only the column, and a second one compares. */
  VALUES_ON_REUSE("column first, then compared with it");

  private final String words;

  CheckDepth(String words) {
    this.words = words;
  }

  public boolean readsColumn() {
    return this == VALUES || this == VALUES_ON_REUSE;
  }

  @Override
  public String toString() {
    return words;
  }
}
