package io.lanceidx.core.change;

import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.Snapshot;
import java.util.List;

/**
 * The rows that a statement would have treated otherwise, had they been there when it read the
 * table. For an upsert, they are those with one of its keys. If another writer has added one since,
 * the statement must not land.
 */
public interface Rivals {
  Rivals NONE = (latest, arrived) -> false;

  /** For a statement of which nothing more is known. */
  Rivals ALL = (latest, arrived) -> true;

  /** Whether these fragments, which are new or have new values, may hold one. */
  boolean mayBeIn(Snapshot latest, List<Fragment> arrived);
}
