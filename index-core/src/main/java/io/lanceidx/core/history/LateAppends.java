package io.lanceidx.core.history;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.table.TableLocation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

  private record Key(String table, List<Proto.DataFileEntry> files)
      implements IndexCache.Key<Set<Integer>> {
    @Override
    public long heapBytes(Set<Integer> fieldIds) {
      return 64L * (fieldIds.size() + files.size()) + 4L * files.get(0).getFieldIdsCount();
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
      List<List<Integer>> layout =
          fragment.getFilesList().stream().map(Proto.DataFileEntry::getFieldIdsList).toList();
      if (!layout.equals(previous)) {
        lacksRequired(manifest, fragment)
            .forEach(id -> fragmentOfField.put(id, (int) fragment.getId()));
        // A schema change adds a file to each fragment that it sees, or none. It missed a late one.
        if (!layout.isEmpty() && layout.size() <= previous.size()) {
          suspects.push(fragment);
        }
      }
      previous = layout;
    }
    for (Proto.FragmentEntry suspect : suspects.stream().limit(MOST_SUSPECTS).toList()) {
      IndexCache.shared()
          .get(
              new Key(table.identity(), suspect.getFilesList()),
              new ReadMetrics(),
              () -> spoiledOnArrival(history, manifest, suspect))
          .forEach(id -> fragmentOfField.put(id, (int) suspect.getId()));
    }
    return byColumn(manifest, fragmentOfField);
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

  /** The fields that forbid NULL, and that the fragment lacks although it has one beside them. */
  private static List<Integer> lacksRequired(ManifestFile manifest, Proto.FragmentEntry fragment) {
    Set<Integer> stored = new HashSet<>();
    fragment.getFilesList().forEach(file -> stored.addAll(file.getFieldIdsList()));
    Set<Integer> parents = new HashSet<>();
    List<Proto.SchemaField> fields = manifest.fields();
    for (int i = fields.size() - 1; i >= 0; i--) {
      if (stored.contains(fields.get(i).getId()) || parents.contains(fields.get(i).getId())) {
        stored.add(fields.get(i).getId());
        parents.add(fields.get(i).getParentId());
      }
    }
    return fields.stream()
        .filter(field -> !field.getNullable() && !stored.contains(field.getId()))
        .filter(field -> field.getParentId() < 0 || parents.contains(field.getParentId()))
        .map(Proto.SchemaField::getId)
        .toList();
  }

  /**
   * The fields that were wrong when the fragment was committed, and have not been rewritten since.
   */
  private static Set<Integer> spoiledOnArrival(
      ManifestHistory history, ManifestFile now, Proto.FragmentEntry fragment) {
    int id = (int) fragment.getId();
    String firstFile = fragment.getFiles(0).getPath();
    Set<Integer> firstFields = Set.copyOf(fragment.getFiles(0).getFieldIdsList());
    ManifestFile landed =
        history
            .arrival(
                0, now.version(), past -> past.filesHolding(id, firstFields).contains(firstFile))
            .map(ManifestHistory.Arrival::after)
            .orElse(null);
    if (landed == null) {
      return Set.of();
    }
    // The change that made the version says which version its writer had read.
    List<Proto.SchemaField> planned =
        history
            .transactionOf(landed)
            .filter(Proto.TransactionRecord::hasAppend)
            .flatMap(append -> history.at(append.getReadVersion()))
            .orElse(landed)
            .fields();
    Set<Integer> spoiled = new HashSet<>();
    for (Proto.SchemaField field : landed.fields()) {
      Set<Integer> ids = landed.idsWithin(field.getId());
      if (wasReplaced(field, planned, history, landed)
          && landed.filesHolding(id, ids).equals(now.filesHolding(id, ids))) {
        spoiled.add(field.getId());
      }
    }
    return spoiled;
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
