package io.lanceidx.core.table;

import java.time.Instant;

/** Which version of a table to read. */
public sealed interface VersionSelector {
  VersionSelector LATEST = new Latest();
  String MAIN_BRANCH = "main";

  /** Whether it means another version after each commit. */
  static boolean follows(VersionSelector selector) {
    return selector instanceof Latest
        || (selector instanceof OnBranch branch && follows(branch.version()));
  }

  record Latest() implements VersionSelector {}

  record Numbered(long version) implements VersionSelector {}

  /** A tag names a version and its branch. */
  record Tagged(String tag) implements VersionSelector {}

  /** The last version committed at or before an instant. */
  record AsOf(Instant time) implements VersionSelector {}

  /** Each branch numbers its own versions. */
  record OnBranch(String branch, VersionSelector version) implements VersionSelector {}
}
