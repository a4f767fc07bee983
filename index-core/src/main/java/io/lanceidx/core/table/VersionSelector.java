package io.lanceidx.core.table;

import java.time.Instant;

/** Which version of a table to read. */
public sealed interface VersionSelector {
  VersionSelector LATEST = new Latest();

  record Latest() implements VersionSelector {}

  record Numbered(long version) implements VersionSelector {}

  record Tagged(String tag) implements VersionSelector {}

  /** The last version committed at or before an instant. */
  record AsOf(Instant time) implements VersionSelector {}
}
