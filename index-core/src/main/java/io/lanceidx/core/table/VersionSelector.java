package io.lanceidx.core.table;

import java.time.Instant;

/** Which version of a table to read. */
public sealed interface VersionSelector {
  VersionSelector LATEST = new Latest();
  String MAIN_BRANCH = "main";

  /** Whether it means another version after each commit. */
  public default boolean follows() {
    return this instanceof Latest
        || (this instanceof OnBranch branch && branch.version().follows());
  }

  public record Latest() implements VersionSelector {}

  public record Numbered(long version) implements VersionSelector {}

  /** A tag names a version and its branch. */
  public record Tagged(String tag) implements VersionSelector {}

  /** The last version committed at or before an instant. */
  public record AsOf(Instant time) implements VersionSelector {}

  /** Each branch numbers its own versions. */
  public record OnBranch(String branch, VersionSelector version) implements VersionSelector {}
}
