package io.lanceidx.core.table;

import io.lanceidx.core.Outcome;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * One part of an index. An index can have several, on different fragments.
 *
 * @param column empty if it is on several columns, or on none that can be named
 * @param type Lance's name for its kind, in lower case
 * @param fragments the ids that it covers, some of which may be gone
 * @param binding how to read it, or why it can't be
 */
public record IndexSegment(
    String name,
    UUID uuid,
    Optional<Column> column,
    String type,
    Set<Integer> fragments,
    Outcome<IndexBinding> binding) {

  public IndexSegment {
    fragments = Set.copyOf(fragments);
  }

  public boolean covers(Fragment fragment) {
    return fragments.contains(fragment.id());
  }
}
