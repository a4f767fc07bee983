package io.lanceidx.core.retention;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.change.Head;
import io.lanceidx.core.change.ReplaceFragments;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.storage.Versions;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.core.verify.Proofs;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds where a table's files may still hold the values of deleted rows, and those that an update
 * or a dropped column has left behind.
 */
public record DeletedValues(Engine engine, Snapshot snapshot) {
  private static final int MOST_FILES_NAMED = 20;

  /** Tells the fragments whose data files hold some. */
  public Predicate<Fragment> inFragments() {
    ManifestFile manifest = Head.at(engine, snapshot.table()).manifest();
    Set<Integer> fields =
        manifest.fields().stream().map(Proto.SchemaField::getId).collect(Collectors.toSet());
    return fragment ->
        fragment.liveRows() < fragment.physicalRows()
            || !requireNonNull(manifest.fragments().get(fragment.id())).getFilesList().stream()
                .allMatch(file -> fields.containsAll(file.getFieldIdsList()));
  }

  /**
   * Another tool's delete records its condition, which may name a value. A version that changes
   * nothing lets that record expire.
   */
  public void moveOnFromCondition() {
    Head latest = Head.at(engine, snapshot.table());
    if (engine
        .manifestsUpTo(latest.id())
        .flatMap(history -> history.transactionOf(latest.manifest()))
        .filter(commit -> !commit.getDelete().getCondition().isEmpty())
        .isPresent()) {
      ReplaceFragments.reserveIds(engine, latest.table(), 1);
    }
  }

  /**
   * A clause for each part of the table that may hold some even after its old versions have
   * expired.
   */
  public List<String> holders() {
    List<String> holders = new ArrayList<>();
    long fragments = snapshot.fragments().stream().filter(inFragments()).count();
    if (fragments > 0) {
      holders.add("%d fragments still hold deleted values".formatted(fragments));
    }
    snapshot.segments().stream()
        .filter(segment -> !Proofs.listsOnlyLiveRows(engine, snapshot, segment))
        .map(IndexSegment::name)
        .distinct()
        .forEach(
            name ->
                holders.add(
                    "index '%s' may still hold deleted values: drop it, and build it again with the tool that made it"
                        .formatted(name)));
    Head latest = Head.at(engine, snapshot.table());
    Versions versions = engine.storage().versions();
    versions.tags(latest.id()).stream()
        .filter(tag -> keepsOtherFiles(latest, tag.branch(), tag.version()))
        .forEach(
            tag ->
                holders.add(
                    "tag '%s' keeps files that may hold deleted values: drop it"
                        .formatted(tag.name())));
    versions.branches(latest.id()).stream()
        .filter(branch -> keepsOtherFiles(latest, branch.parent(), branch.parentVersion()))
        .forEach(
            branch ->
                holders.add(
                    "branch '%s' keeps files that may hold deleted values: drop it with the tool that made it"
                        .formatted(branch.name())));
    List<String> strays = Expiry.strayFiles(engine, latest.table());
    if (!strays.isEmpty()) {
      holders.add(
          "%d files of failed or running writes may hold deleted values: delete them once no job writes, such as %s"
              .formatted(strays.size(), strays.stream().limit(MOST_FILES_NAMED).toList()));
    }
    snapshot
        .memWal()
        .ifPresent(
            log ->
                holders.add("its MemWAL, Lance's write-ahead log, may still hold deleted values"));
    return holders;
  }

  /** Whether a version may have a data file or an index segment that the latest one lacks. */
  private boolean keepsOtherFiles(Head latest, String branch, long version) {
    Set<String> current = filesOf(latest.manifest());
    return engine
        .manifestsUpTo(latest.id())
        .filter(any -> branch.equals(VersionSelector.MAIN_BRANCH))
        .flatMap(history -> history.at(version))
        .filter(pinned -> current.containsAll(filesOf(pinned)))
        .isEmpty();
  }

  private static Set<String> filesOf(ManifestFile manifest) {
    return Stream.concat(
            manifest.fragments().keySet().stream().flatMap(id -> manifest.filesOf(id).stream()),
            manifest.indexes().stream().map(ManifestFile::uuidOf).map(IndexSegment::folderOf))
        .collect(Collectors.toSet());
  }
}
