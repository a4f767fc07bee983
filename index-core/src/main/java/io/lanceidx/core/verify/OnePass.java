package io.lanceidx.core.verify;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.engine.Snapshots;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionSelector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Finds, from the manifests, the fragments that a segment was built from in one pass, and whose
 * column is still in the same files. A segment that Lance derived from an older one, by a merge or
 * a remap, has none: that is where released versions have spoiled indexes.
 */
public final class OnePass {
  /**
   * The Lance versions that are known to give a merged segment the source version of the old one.
   */
  private static final Pattern KEEPS_SOURCE_VERSION = Pattern.compile("1[23]\\..*");

  private OnePass() {}

  /** Throws a {@link FailedReadException} if a manifest can't be read just now. */
  public static List<Fragment> fragmentsOf(Engine engine, Snapshot snapshot, IndexSegment segment) {
    TableVersion table = snapshot.table();
    if (segment.builtFrom() < 1 || segment.builtFrom() >= table.version()) {
      return List.of();
    }
    Predicate<Fragment> wasRead =
        engine
            .manifestsUpTo(table.id())
            .map(history -> byManifests(history, table, segment))
            .orElseGet(() -> bySnapshots(engine.snapshots(), table, segment));
    return snapshot.fragmentsOf(segment).stream().filter(wasRead).toList();
  }

  private static Predicate<Fragment> byManifests(
      ManifestHistory history, TableVersion table, IndexSegment segment) {
    ManifestFile now = history.existing(table.version());
    ManifestFile source = history.at(segment.builtFrom()).orElse(null);
    if (source == null) {
      return fragment -> false;
    }
    Predicate<Proto.IndexEntry> isIt = entry -> ManifestFile.uuidOf(entry).equals(segment.uuid());
    Predicate<ManifestFile> holdsIt = manifest -> manifest.indexes().stream().anyMatch(isIt);
    ManifestFile landed =
        history
            .at(source.version() + 1)
            .filter(holdsIt)
            .orElseGet(() -> history.survivorAfter(source.version(), table.version(), holdsIt));
    Set<Integer> read =
        history
            .transactionOf(landed)
            .filter(commit -> derivesNothing(commit, landed, segment))
            .flatMap(
                commit -> commit.getIndexChange().getAddedList().stream().filter(isIt).findAny())
            .map(ManifestFile::coverageOf)
            .orElse(Set.of());
    Set<Integer> fieldIds = now.idsWithin(segment.fieldIds().get(0));
    return fragment ->
        read.contains(fragment.id())
            && source.fragments().containsKey(fragment.id())
            && source
                .filesHolding(fragment.id(), fieldIds)
                .equals(now.filesHolding(fragment.id(), fieldIds));
  }

  /**
   * A commit lists the segments that it merged as removed. So may one that builds an index anew.
   */
  private static boolean derivesNothing(
      Proto.TransactionRecord commit, ManifestFile landed, IndexSegment segment) {
    return commit.getIndexChange().getRemovedList().stream()
            .noneMatch(old -> old.getFieldIdsList().equals(segment.fieldIds()))
        || (commit.getReadVersion() == segment.builtFrom()
            && KEEPS_SOURCE_VERSION.matcher(landed.content().getWriter().getVersion()).matches());
  }

  /**
   * Where only lance-core reaches the store: the column had no index, and had this one a version
   * later.
   */
  private static Predicate<Fragment> bySnapshots(
      Snapshots snapshots, TableVersion table, IndexSegment segment) {
    try {
      Snapshot source =
          snapshots.load(table.location(), new VersionSelector.Numbered(segment.builtFrom()));
      Snapshot landed =
          snapshots.load(table.location(), new VersionSelector.Numbered(segment.builtFrom() + 1));
      boolean isFirst =
          source.failedRead().isEmpty()
              && source.segments().stream()
                  .noneMatch(old -> old.fieldIds().equals(segment.fieldIds()));
      Map<Integer, List<String>> read = new HashMap<>();
      landed.segments().stream()
          .filter(added -> isFirst && added.uuid().equals(segment.uuid()))
          .flatMap(added -> source.fragmentsOf(added).stream())
          .forEach(fragment -> read.put(fragment.id(), fragment.dataFiles()));
      return fragment -> fragment.dataFiles().equals(read.get(fragment.id()));
    } catch (LanceIdxException cleanedUp) {
      return fragment -> false;
    }
  }
}
