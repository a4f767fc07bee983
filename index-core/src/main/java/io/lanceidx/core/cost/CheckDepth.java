package io.lanceidx.core.cost;

/** How far a task checks an index before it trusts it. Each verdict is cached. */
public enum CheckDepth {
  NONE("unchecked"),
  /** That it lists each live row exactly once. This reads all of the index. */
  LISTING("checked"),
  /** That it lists each live row under its stored value. This reads the column too. */
  VALUES("compared with the column");

  private final String words;

  CheckDepth(String words) {
    this.words = words;
  }

  @Override
  public String toString() {
    return words;
  }
}
