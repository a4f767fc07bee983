package io.lanceidx.core.engine;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.storage.Versions;
import io.lanceidx.core.table.Branch;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.Tag;
import io.lanceidx.core.table.VersionId;
import io.lanceidx.core.table.VersionSelector;
import java.util.List;
import java.util.function.Function;

/** Finds the version that a number, a tag, a time or a branch stands for. */
record Refs(Versions versions) {
  /** The location of the result is that of its branch. */
  VersionId resolve(TableLocation table, VersionSelector selector) {
    VersionFinder finder = new VersionFinder(versions, table);
    if (selector instanceof VersionSelector.Numbered numbered) {
      return finder
          .numbered(numbered.version())
          .orElseThrow(
              () ->
                  new LanceIdxException(
                      "Lance table %s has no version %d. It was never made, or has been cleaned up; the latest is %d."
                          .formatted(table, numbered.version(), finder.latest().number())));
    }
    VersionId latest = finder.latest();
    if (selector instanceof VersionSelector.Tagged tagged) {
      // The listing knows a tag's branch, which Lance's own look-up by name forgets.
      Tag tag = named(versions.tags(latest), Tag::name, "tag", tagged.tag(), table);
      return resolve(branch(latest, tag.branch()), new VersionSelector.Numbered(tag.version()));
    }
    if (selector instanceof VersionSelector.OnBranch onBranch) {
      return resolve(branch(latest, onBranch.branch()), onBranch.version());
    }
    return selector instanceof VersionSelector.AsOf asOf
        ? versions.list(latest).stream()
            .filter(version -> !version.committedAt().isAfter(asOf.time()))
            .reduce((earlier, later) -> later)
            .orElseThrow(
                () ->
                    new LanceIdxException(
                        "Lance table %s has no version as old as %s."
                            .formatted(table, asOf.time())))
        : latest;
  }

  private TableLocation branch(VersionId latest, String name) {
    TableLocation table = latest.location();
    return name.equals(VersionSelector.MAIN_BRANCH)
        ? table
        : table.ofBranch(
            named(versions.branches(latest), Branch::name, "branch", name, table).name());
  }

  private static <T> T named(
      List<T> refs, Function<T, String> nameOf, String kind, String name, TableLocation table) {
    return refs.stream()
        .filter(ref -> nameOf.apply(ref).equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new LanceIdxException(
                    "Can't find %s '%s' of Lance table %s. It has %s."
                        .formatted(
                            kind,
                            name,
                            table,
                            refs.stream().map(nameOf).sorted().limit(20).toList())));
  }
}
