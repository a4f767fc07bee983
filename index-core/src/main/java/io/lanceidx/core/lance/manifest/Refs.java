package io.lanceidx.core.lance.manifest;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.lance.Branch;
import org.lance.Dataset;
import org.lance.Tag;
import org.lance.Version;

/** Finds the version that a number, a tag, a time or a branch stands for. */
final class Refs {

  /** An open version. {@code location} is that of its branch. */
  record Opened(TableLocation location, Dataset dataset) implements AutoCloseable {
    @Override
    public void close() {
      dataset.close();
    }
  }

  private Refs() {}

  static Opened open(TableLocation table, VersionSelector selector) {
    Dataset latest = Datasets.openLatest(table);
    if (selector instanceof VersionSelector.Latest) {
      return new Opened(table, latest);
    }
    try (latest) {
      if (selector instanceof VersionSelector.Tagged tagged) {
        Tag tag = tag(latest, table, tagged.tag());
        return open(
            branch(latest, table, tag.getBranch().orElse(VersionSelector.MAIN_BRANCH)),
            new VersionSelector.Numbered(tag.getVersion()));
      }
      if (selector instanceof VersionSelector.OnBranch onBranch) {
        return open(branch(latest, table, onBranch.branch()), onBranch.version());
      }
      long version =
          selector instanceof VersionSelector.AsOf asOf
              ? versionAsOf(latest, table, asOf.time())
              : ((VersionSelector.Numbered) selector).version();
      return new Opened(
          table,
          Datasets.find(table, version)
              .orElseThrow(
                  () ->
                      new LanceIdxException(
                          "Lance table %s has no version %d. It was never made, or has been cleaned up; the latest is %d."
                              .formatted(table, version, latest.version()))));
    }
  }

  /** The listing knows a tag's branch, which Lance's own look-up by name forgets. */
  private static Tag tag(Dataset latest, TableLocation table, String name) {
    List<Tag> tags =
        Datasets.call(
            "Can't list the tags of Lance table " + table, table, () -> latest.tags().list());
    return named(tags, Tag::getName, "tag", name, table);
  }

  private static TableLocation branch(Dataset latest, TableLocation table, String name) {
    if (name.equals(VersionSelector.MAIN_BRANCH)) {
      return table;
    }
    List<Branch> branches =
        Datasets.call(
            "Can't list the branches of Lance table " + table,
            table,
            () -> latest.branches().list());
    return table.ofBranch(named(branches, Branch::getName, "branch", name, table).getName());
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

  private static long versionAsOf(Dataset latest, TableLocation table, Instant time) {
    return latest.listVersions().stream()
        .filter(version -> !Datasets.committedAt(version).isAfter(time))
        .mapToLong(Version::getId)
        .max()
        .orElseThrow(
            () ->
                new LanceIdxException(
                    "Lance table %s has no version as old as %s.".formatted(table, time)));
  }
}
