package io.lanceidx.core.decoded;

import io.lanceidx.core.value.Value;
import java.util.List;

/**
 * One fragment of a column as a dictionary and an ordinal a row.
 *
 * @param keys stored values, so -0.0 and 0.0 are two
 * @param end only offsets below this have ordinals; the keys of more would not fit in memory
 */
public record FragmentOrdinals(List<Value> keys, OrdinalReader ordinals, Scope scope, int end) {
  /** What the dictionary is known to hold for. */
  public enum Scope {
    ONE_FRAGMENT,
    ALL_FRAGMENTS
  }
}
