package io.lanceidx.core.change;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.history.CommitNotes;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.StagedDeletion;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Deletes rows that were found in {@code base}, and adds others in the same version. It lands
 * beside appends, and beside deletes of other rows. It fails if one of its rows has since been
 * rewritten, moved or deleted: an update deletes a row too, and its new form must not escape.
 *
 * @param written the deletion files that tasks have written for {@code base}. The others, and those
 *     of fragments that have lost more rows since, are written here.
 * @param statement its name in the table's history
 */
public record UpdateRows(
    TableVersion base,
    DeletedRows deleted,
    List<StagedDeletion> written,
    StagedFragments added,
    Rivals rivals,
    String statement)
    implements Change {
  public static UpdateRows deleting(TableVersion base, DeletedRows deleted) {
    return new UpdateRows(base, deleted, List.of(), StagedFragments.NONE, Rivals.NONE, "delete");
  }

  @Override
  public TableLocation table() {
    return base.location();
  }

  @Override
  public Operation planOn(Head latest) {
    if (deleted.fragments().isEmpty() && added.size() == 0) {
      return new Operation.None();
    }
    ManifestFile read = latest.earlier(base).manifest();
    ManifestFile now = latest.manifest();
    if (!(latest.takesFilesFor(base) || added.size() == 0)
        || !deleted.fragments().stream().allMatch(id -> keepsValues(read, now, id))) {
      throw conflict(table());
    }
    // A restore can bring deleted rows back into the same files.
    boolean restored = added.size() > 0 && latest.operationsSince(base).contains("restore");
    List<Fragment> arrived =
        latest.snapshot().fragments().stream()
            .filter(fragment -> restored || !keepsValues(read, now, fragment.id()))
            .toList();
    if (added.size() > 0 && !arrived.isEmpty() && rivals.mayBeIn(latest.snapshot(), arrived)) {
      throw new OvertakenException(
          table(),
          "another writer has added rows that may match this statement's keys or condition. Nothing was changed. Run the statement again");
    }
    added.requireWhole(table());
    Map<Integer, StagedDeletion> fitting =
        written.stream()
            .filter(
                file ->
                    Objects.equals(
                        read.fragments().get(file.fragment()),
                        now.fragments().get(file.fragment())))
            .collect(Collectors.toMap(StagedDeletion::fragment, file -> file));
    return new Operation.Update(
        deleted.in(latest.snapshot()).stream()
            .map(
                rows ->
                    Objects.requireNonNullElseGet(
                        fitting.get(rows.fragment().id()), () -> rows.write(latest.engine())))
            .toList(),
        added);
  }

  @Override
  public Optional<Correction> correctionOf(ManifestFile planned, ManifestFile landed) {
    return deleted.fragments().isEmpty()
        ? new AppendRows(base, added).correctionOf(planned, landed)
        : Optional.empty();
  }

  /**
   * Whether it is still the same fragment, and each column that the table still has is in the same
   * files.
   */
  private static boolean keepsValues(ManifestFile read, ManifestFile now, int fragment) {
    if (now.filesOf(fragment).equals(read.filesOf(fragment))) {
      return true;
    }
    Set<Integer> kept =
        read.fields().stream()
            .map(Proto.SchemaField::getId)
            .collect(Collectors.toCollection(HashSet::new));
    kept.retainAll(now.fields().stream().map(Proto.SchemaField::getId).toList());
    return !Collections.disjoint(now.filesOf(fragment), read.filesOf(fragment))
        && now.filesHolding(fragment, kept).equals(read.filesHolding(fragment, kept));
  }

  @Override
  public Map<String, String> notes() {
    return CommitNotes.ofOperation(statement);
  }

  @Override
  public void discard() {
    added.discard(table());
    written.forEach(file -> file.path().ifPresent(TableFiles.toChange(table())::delete));
  }

  static OvertakenException conflict(TableLocation table) {
    return new OvertakenException(
        table,
        "another writer has changed some of the same rows, or the table's columns. Nothing was changed. Run the statement again");
  }
}
