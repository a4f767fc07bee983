package io.lanceidx.core.retention;

import io.lanceidx.core.change.Head;
import io.lanceidx.core.change.WriterProgress;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.ManifestNames;
import io.lanceidx.core.history.NamedFiles;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.Prefetch;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Removes old versions, and then the files that they name and no other version does. Lance's own
 * cleanup is not used: it deletes what it fails to find a use for, the files of some branches among
 * them.
 *
 * <p>The latest version stays, as do the tagged ones, those that a branch starts from, and all
 * versions of branches. A manifest that can't be read or understood stops it before it deletes.
 */
public final class Expiry {
  /** Lance takes the version in this file for the latest if the next one is missing. */
  private static final String HINT = ManifestNames.FOLDER + "/latest_version_hint.json";

  /**
   * After removing this many manifests, it looks for tags and branches that have just been made.
   */
  private static final int MANIFESTS_AT_A_TIME = 64;

  /** What was removed. */
  public record Removed(long versions, long bytes) {}

  private final Engine engine;
  private final TableLocation table;
  private final TableFiles files;
  private final NamedFiles expired = new NamedFiles();
  private final NamedFiles kept = new NamedFiles();
  private final Set<String> keptManifests = new HashSet<>();
  private long versions;
  private long bytes;

  private Expiry(Engine engine, TableLocation table) {
    this.engine = engine;
    this.table = table;
    this.files = TableFiles.toChange(table);
  }

  /** For the versions before this one. */
  public static Removed run(Engine engine, TableLocation table, long beforeVersion) {
    return Failures.call(
        "Can't expire the versions of Lance table " + table,
        table,
        () -> new Expiry(engine, table).removeBefore(beforeVersion));
  }

  /**
   * The data and index files that no version names, such as a failed job's. No expiry deletes them.
   */
  static List<String> strayFiles(Engine engine, TableLocation table) {
    Expiry expiry = new Expiry(engine, table);
    expiry.keepAllManifestsBut(Set.of());
    return Stream.of("data", "_indices")
        .flatMap(folder -> expiry.files.filesUnder(folder).keySet().stream())
        .filter(path -> !path.endsWith("/") && !expiry.kept.holds(path))
        .toList();
  }

  private Removed removeBefore(long beforeVersion) {
    NavigableMap<Long, String> old = new TreeMap<>();
    for (String name : files.list(ManifestNames.FOLDER)) {
      ManifestNames.versionOf(name)
          .ifPresent(version -> old.put(version, ManifestNames.FOLDER + "/" + name));
    }
    old.pollLastEntry();
    old.tailMap(beforeVersion, true).clear();
    old.keySet().removeAll(pinnedVersions());
    if (old.isEmpty()) {
      return new Removed(0, 0);
    }
    WriterProgress.settleAll(engine, table);
    keepAllManifestsBut(Set.copyOf(old.values()));
    old.values().forEach(path -> expired.addOwn(understood(path)));

    files.delete(HINT);
    List<Long> oldestFirst = List.copyOf(old.keySet());
    for (int first = 0; first < oldestFirst.size(); first += MANIFESTS_AT_A_TIME) {
      long last = oldestFirst.get(Math.min(oldestFirst.size(), first + MANIFESTS_AT_A_TIME) - 1);
      removeManifests(old.subMap(oldestFirst.get(first), true, last, true));
    }
    keepAllManifestsBut(Set.of());
    NamedFiles.FOLDERS.forEach(this::removeUnusedIn);
    return new Removed(versions, bytes);
  }

  /** The versions of the main branch that a tag names or a branch starts from. */
  private Set<Long> pinnedVersions() {
    Set<Long> pinned = new HashSet<>();
    new VersionTags(engine, table)
        .tags().stream()
            .filter(tag -> tag.branch().equals(VersionSelector.MAIN_BRANCH))
            .forEach(tag -> pinned.add(tag.version()));
    engine
        .storage()
        .versions()
        .branches(engine.snapshots().find(table, VersionSelector.LATEST))
        .stream()
        .filter(branch -> branch.parent().equals(VersionSelector.MAIN_BRANCH))
        .forEach(branch -> pinned.add(branch.parentVersion()));
    return pinned;
  }

  /** Branches are found by their files, so one counts even before its name is recorded. */
  private void keepAllManifestsBut(Set<String> leaving) {
    Stream.concat(
            files.list(ManifestNames.FOLDER).stream()
                .map(name -> ManifestNames.FOLDER + "/" + name),
            files.filesUnder("tree").keySet().stream())
        .filter(path -> path.endsWith(ManifestNames.SUFFIX) && !leaving.contains(path))
        .filter(keptManifests::add)
        .forEach(path -> kept.addAll(understood(path)));
  }

  private ManifestFile understood(String path) {
    try {
      ManifestFile manifest = new ManifestFile(files.readAll(path));
      DamagedFileException.check(manifest.version() != 0, "it is damaged");
      Head.requireKnownFeatures(table, manifest);
      return manifest;
    } catch (UnusableFileException problem) {
      throw new RefusedChangeException(
          table,
          "nothing tells which files %s needs, as %s. No data file was deleted"
              .formatted(path, problem.getMessage()));
    }
  }

  private void removeManifests(Map<Long, String> paths) {
    Iterator<byte[]> contents = Prefetch.map(paths.values(), files::readAll).iterator();
    files.deleteAll(paths.values());
    Set<Long> pinned = pinnedVersions();
    paths.forEach(
        (version, path) -> {
          byte[] content = contents.next();
          if (pinned.contains(version)) {
            files.write(path, content);
          } else {
            versions++;
            bytes += content.length;
          }
        });
  }

  /** Only a path that a listing gives is deleted, so no manifest can lead outside the table. */
  private void removeUnusedIn(String folder) {
    Map<String, Long> unused = new HashMap<>(files.filesUnder(folder));
    unused
        .keySet()
        .removeIf(path -> path.endsWith("/") || !expired.holds(path) || kept.holds(path));
    files.deleteAll(unused.keySet());
    bytes += unused.values().stream().mapToLong(Long::longValue).sum();
  }
}
