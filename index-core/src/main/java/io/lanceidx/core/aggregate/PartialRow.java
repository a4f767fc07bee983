package io.lanceidx.core.aggregate;

import io.lanceidx.core.value.Value;
import java.util.List;

/**
 * One group's states, over some of the rows.
 *
 * @param grouping the position of its grouping in the query
 */
public record PartialRow(int grouping, List<Value> keys, List<PartialState> states) {
  /** The keys, then each aggregate's result. */
  public Value get(int position) {
    return position < keys.size()
        ? keys.get(position)
        : states.get(position - keys.size()).result();
  }
}
