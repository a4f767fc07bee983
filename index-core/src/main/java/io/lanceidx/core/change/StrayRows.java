package io.lanceidx.core.change;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.StagedDeletion;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.table.TableLocation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Removes fragments that a version should not hold, because Lance moved our commit past another
 * writer's in the last instant. They are known by their data files, since an overwrite gives out
 * ids anew.
 */
record StrayRows(
    TableLocation table,
    ManifestFile landed,
    Predicate<String> isStrayFile,
    Map<String, String> notes)
    implements Change {
  /** The staged fragments themselves. */
  static StrayRows among(TableLocation table, ManifestFile landed, StagedFragments staged) {
    return new StrayRows(table, landed, Set.copyOf(staged.dataFiles())::contains, Map.of());
  }

  /** All but the staged fragments. */
  static StrayRows beside(TableLocation table, ManifestFile landed, StagedFragments staged) {
    Set<String> ours = Set.copyOf(staged.dataFiles());
    Set<String> others =
        landed.fragments().keySet().stream()
            .flatMap(id -> landed.filesOf(id).stream())
            .filter(file -> !ours.contains(file))
            .collect(Collectors.toSet());
    return new StrayRows(table, landed, others::contains, Map.of());
  }

  StrayRows noting(Map<String, String> others) {
    return new StrayRows(table, landed, isStrayFile, others);
  }

  boolean exist() {
    return !idsIn(landed).isEmpty();
  }

  @Override
  public Operation planOn(Head latest) {
    List<Integer> left = idsIn(latest.requireSafe());
    if (left.size() < idsIn(landed).size() && wasCompactedBefore(latest)) {
      throw new LanceIdxException(
          "Version %d of Lance table %s crossed another writer's change, and so holds rows that it should not. They can't be removed, since the table has been compacted. Look at its history before you try again."
              .formatted(landed.version(), table));
    }
    return new Operation.Update(
        left.stream().map(StagedDeletion::ofAllRows).toList(), StagedFragments.NONE);
  }

  private List<Integer> idsIn(ManifestFile version) {
    return version.fragments().keySet().stream()
        .filter(id -> version.filesOf(id).stream().anyMatch(isStrayFile))
        .toList();
  }

  private boolean wasCompactedBefore(Head latest) {
    ManifestHistory history = latest.history();
    return LongStream.rangeClosed(landed.version() + 1, latest.id().number())
        .mapToObj(history::existing)
        .flatMap(version -> history.transactionOf(version).stream())
        .anyMatch(Proto.TransactionRecord::hasCompact);
  }
}
