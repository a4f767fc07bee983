package io.lanceidx.core.lance.write;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.lance.CommitBuilder;
import org.lance.FragmentMetadata;
import org.lance.operation.ReserveFragments;
import org.lance.operation.Rewrite;
import org.lance.operation.RewriteGroup;

/**
 * Puts rewritten fragments in place of their sources, in one version.
 *
 * <p>It remaps no index. Lance would do that on one machine, in memory for every row, and spoils
 * some indexes by it. The new fragments are simply not covered until the next refresh. With stable
 * row ids there is nothing to remap.
 */
public record MergeCommit(TableVersion base, List<Merged> merges) {
  /** A merge and its new fragments. */
  public record Merged(FragmentMerge merge, StagedFragments result) implements Serializable {}

  /** Returns the merges that landed. One whose fragments another writer has changed is left out. */
  public List<Merged> run() {
    TableLocation table = base.location();
    ManifestFile read = CommitGuard.manifestOf(base);
    // Lance moves an index's coverage to the new fragments before it gives them ids.
    int firstId = base.stableRowIds() ? reserveIds() : 0;
    List<Merged> landed = new ArrayList<>();
    new Committer(table)
        .commit(
            latest -> {
              ManifestFile now = CommitGuard.requireSafe(table, latest);
              // An index that has appeared would be made to cover the new fragments too.
              boolean keepsIndexes =
                  !base.stableRowIds()
                      || read.indexes().stream()
                          .map(ManifestFile::uuidOf)
                          .toList()
                          .containsAll(now.indexes().stream().map(ManifestFile::uuidOf).toList());
              landed.clear();
              merges.stream()
                  .filter(
                      merged ->
                          merged.merge().sources().stream()
                              .allMatch(
                                  source ->
                                      Objects.equals(
                                          read.fragments().get(source.id()),
                                          now.fragments().get(source.id()))))
                  .forEach(landed::add);
              if (landed.isEmpty() || !now.hasFieldsOf(read) || !keepsIndexes) {
                merges.forEach(merged -> merged.result().discard(table));
                throw CommitGuard.refusal(
                    table,
                    "another writer changed it while it was compacted. Nothing was compacted. Try again");
              }
              landed.forEach(merged -> merged.result().requireWhole(table));
              AtomicInteger nextId = new AtomicInteger(firstId);
              List<RewriteGroup> groups = new ArrayList<>();
              for (Merged merged : landed) {
                groups.add(
                    RewriteGroup.builder()
                        .oldFragments(merged.merge().sourcesIn(latest))
                        .newFragments(
                            merged.result().fragments().stream()
                                .map(
                                    fragment ->
                                        firstId == 0
                                            ? fragment
                                            : withId(fragment, nextId.getAndIncrement()))
                                .toList())
                        .build());
              }
              return new Committer.Attempt(
                  new CommitBuilder(latest),
                  latest.version(),
                  Rewrite.builder().groups(groups).build());
            });
    merges.stream()
        .filter(merged -> !landed.contains(merged))
        .forEach(merged -> merged.result().discard(table));
    return landed;
  }

  /** Takes a version of its own, and returns the first of the ids. */
  private int reserveIds() {
    TableLocation table = base.location();
    int count = merges.stream().mapToInt(merged -> merged.result().size()).sum();
    long version =
        new Committer(table)
            .commit(
                latest -> {
                  CommitGuard.requireSafe(table, latest);
                  return new Committer.Attempt(
                      new CommitBuilder(latest),
                      latest.version(),
                      ReserveFragments.builder().numFragments(count).build());
                });
    return CommitGuard.landedManifest(table, version)
            .orElseThrow(
                () ->
                    CommitGuard.refusal(
                        table,
                        "version %d can't be read. Nothing was compacted".formatted(version)))
            .lastFragmentId()
        - count
        + 1;
  }

  private static FragmentMetadata withId(FragmentMetadata fragment, int id) {
    return new FragmentMetadata(
        id,
        fragment.getFiles(),
        fragment.getPhysicalRows(),
        fragment.getDeletionFile(),
        fragment.getRowIdMeta(),
        fragment.getCreatedAtVersionMeta(),
        fragment.getLastUpdatedAtVersionMeta());
  }
}
