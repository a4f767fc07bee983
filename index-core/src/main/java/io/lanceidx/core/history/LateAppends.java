package io.lanceidx.core.history;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.table.TableLocation;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Finds the columns that were spoiled by an append that landed after a schema change.
 *
 * <p>Lance lets such an append through. Its data files then follow the old schema: they lack the
 * new form of a column that was cast, or hold a dropped column under a field id that a new one has
 * taken, or lack a new column that forbids NULL. Reading the last kind aborts the JVM, and it shows
 * in the manifest. The first two look just like sound tables, and only the history tells.
 */
public final class LateAppends {
  /** Each suspect costs a search through the history, so only the newest are looked into. */
  private static final int MOST_SUSPECTS = 8;

  /**
   * The manifest can't tell a late append from a sound one just before it, so this many consecutive
   * appends are looked into.
   */
  private static final int MOST_APPENDS_PER_SUSPECT = 3;

  /** What the commit that added a fragment has spoiled in it, and that commit's last fragment. */
  private record Verdict(Set<Integer> fieldIds, int lastFragment) {}

  private record Key(String table, List<Proto.DataFileEntry> files)
      implements ReadCache.Key<Verdict> {
    @Override
    public long heapBytes(Verdict verdict) {
      return 64L * (verdict.fieldIds().size() + files.size())
          + 4L * files.get(0).getFieldIdsCount();
    }
  }

  private LateAppends() {}

  /** For each spoiled top-level column, by name, the id of a fragment in which it is spoiled. */
  public static Map<String, Integer> spoiledColumns(
      TableLocation table, ManifestHistory history, ManifestFile manifest) {
    Map<Integer, Integer> fragmentOfField = new HashMap<>();
    Deque<Proto.FragmentEntry> suspects = new ArrayDeque<>();
    List<List<Integer>> previous = List.of();
    for (Proto.FragmentEntry fragment : manifest.fragments().values()) {
      List<List<Integer>> layout = layoutOf(fragment);
      if (!layout.equals(previous)) {
        lacking(manifest, fragment).stream()
            .filter(field -> !field.getNullable())
            .forEach(field -> fragmentOfField.put(field.getId(), (int) fragment.getId()));
        // A schema change adds a file to each fragment that it sees, or none. It missed a late one.
        if (previous.isEmpty()
            ? mayHaveMissedACast(manifest, fragment)
            : !layout.isEmpty() && layout.size() <= previous.size()) {
          suspects.push(fragment);
        }
      }
      previous = layout;
    }
    for (Proto.FragmentEntry suspect : suspects.stream().limit(MOST_SUSPECTS).toList()) {
      Optional<Proto.FragmentEntry> next = Optional.of(suspect);
      for (int append = 0; append < MOST_APPENDS_PER_SUSPECT && next.isPresent(); append++) {
        Proto.FragmentEntry fragment = next.get();
        Verdict verdict =
            history
                .cache()
                .get(
                    new Key(table.identity(), fragment.getFilesList()),
                    new ReadMetrics(),
                    () -> judge(history, manifest, fragment));
        verdict.fieldIds().forEach(id -> fragmentOfField.put(id, (int) fragment.getId()));
        next =
            manifest.fragments().values().stream()
                .filter(later -> later.getId() > verdict.lastFragment())
                .findFirst()
                .filter(later -> layoutOf(later).equals(layoutOf(suspect)));
      }
    }
    return byColumn(manifest, fragmentOfField);
  }

  /** The field ids in each of the fragment's data files. */
  private static List<List<Integer>> layoutOf(Proto.FragmentEntry fragment) {
    return fragment.getFilesList().stream().map(Proto.DataFileEntry::getFieldIdsList).toList();
  }

  /** Whether the fragment lacks one of the table's fields, and holds one that the table lacks. */
  private static boolean mayHaveMissedACast(ManifestFile manifest, Proto.FragmentEntry fragment) {
    Set<Integer> ids =
        manifest.fields().stream().map(Proto.SchemaField::getId).collect(Collectors.toSet());
    return !layoutOf(fragment).stream().allMatch(ids::containsAll)
        && !lacking(manifest, fragment).isEmpty();
  }

  private static Map<String, Integer> byColumn(
      ManifestFile manifest, Map<Integer, Integer> fragmentOfField) {
    Map<String, Integer> columns = new HashMap<>();
    String column = "";
    for (Proto.SchemaField field : manifest.fields()) {
      column = field.getParentId() < 0 ? field.getName() : column;
      Integer fragment = fragmentOfField.get(field.getId());
      if (fragment != null) {
        columns.put(column, fragment);
      }
    }
    return columns;
  }

  /** The outermost fields of which the fragment stores nothing. */
  private static List<Proto.SchemaField> lacking(
      ManifestFile manifest, Proto.FragmentEntry fragment) {
    Set<Integer> stored = storedIds(manifest, fragment);
    Set<Integer> parents =
        manifest.fields().stream()
            .filter(field -> stored.contains(field.getId()))
            .map(Proto.SchemaField::getParentId)
            .collect(Collectors.toSet());
    return manifest.fields().stream()
        .filter(field -> !stored.contains(field.getId()))
        .filter(field -> field.getParentId() < 0 || parents.contains(field.getParentId()))
        .toList();
  }

  /** A data file may list just the innermost fields. This adds those around them. */
  private static Set<Integer> storedIds(ManifestFile manifest, Proto.FragmentEntry fragment) {
    Set<Integer> stored = new HashSet<>();
    layoutOf(fragment).forEach(stored::addAll);
    List<Proto.SchemaField> fields = manifest.fields();
    for (int i = fields.size() - 1; i >= 0; i--) {
      if (stored.contains(fields.get(i).getId())) {
        stored.add(fields.get(i).getParentId());
      }
    }
    return stored;
  }

  /** Finds the fields that were wrong on arrival, and have not been rewritten since. */
  private static Verdict judge(
      ManifestHistory history, ManifestFile now, Proto.FragmentEntry fragment) {
    int id = (int) fragment.getId();
    String firstFile = fragment.getFiles(0).getPath();
    ManifestFile landed =
        history.arrival(now.version(), past -> hasFile(past, id, firstFile)).orElse(null);
    if (landed == null) {
      return new Verdict(Set.of(), Integer.MAX_VALUE);
    }
    // The change that made the version says which version its writer had read.
    ManifestFile read =
        history
            .transactionOf(landed)
            .filter(commit -> CommitNotes.operationOf(commit).equals("append"))
            .flatMap(append -> history.at(append.getReadVersion()))
            .orElse(landed);
    int last = Collections.max(landed.fragments().keySet());
    if (read.hasFieldsOf(landed)) {
      return new Verdict(Set.of(), last);
    }
    Set<Integer> written = storedIds(read, landed.fragments().getOrDefault(id, fragment));
    List<Proto.SchemaField> planned =
        read.fields().stream().filter(field -> written.contains(field.getId())).toList();
    Set<Integer> spoiled = new HashSet<>();
    for (Proto.SchemaField field : landed.fields()) {
      if (wasReplaced(field, planned, history, landed)) {
        Set<Integer> ids = landed.idsWithin(field.getId());
        if (landed.filesHolding(id, ids).equals(now.filesHolding(id, ids))) {
          spoiled.add(field.getId());
        }
      }
    }
    return new Verdict(spoiled, last);
  }

  private static boolean hasFile(ManifestFile manifest, int fragmentId, String path) {
    Proto.FragmentEntry fragment = manifest.fragments().get(fragmentId);
    return fragment != null
        && fragment.getFilesList().stream().anyMatch(file -> file.getPath().equals(path));
  }

  /** Whether the writer knew the field's name by another id, or its id as another field. */
  private static boolean wasReplaced(
      Proto.SchemaField field,
      List<Proto.SchemaField> planned,
      ManifestHistory history,
      ManifestFile landed) {
    if (planned.stream().noneMatch(old -> old.getId() == field.getId())) {
      return planned.stream()
          .anyMatch(
              old ->
                  old.getParentId() == field.getParentId()
                      && old.getName().equals(field.getName()));
    }
    if (planned.contains(field)) {
      return false;
    }
    // A rename keeps the id in every version between. A drop gives it up for a while.
    long read = history.transactionOf(landed).orElseThrow().getReadVersion();
    return LongStream.range(read + 1, landed.version())
        .mapToObj(history::at)
        .flatMap(Optional::stream)
        .anyMatch(
            past -> past.fields().stream().noneMatch(other -> other.getId() == field.getId()));
  }
}
