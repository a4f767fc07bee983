package io.lanceidx.core.column;

import io.lanceidx.core.value.Value;
import java.util.List;

/**
 * One fragment of a column as a dictionary and an ordinal a row.
 *
 * @param keys stored values, so -0.0 and 0.0 are two
 */
public record Encoded(List<Value> keys, Ordinals ordinals, Scope scope) {
  /** What shares the dictionary. */
  public enum Scope {
    ONE_FRAGMENT,
    ALL_FRAGMENTS
  }
}
