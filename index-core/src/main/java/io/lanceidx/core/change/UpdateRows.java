package io.lanceidx.core.change;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.StagedDeletion;
import io.lanceidx.core.storage.StagedFragments;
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
 */
public record UpdateRows(
    TableVersion base, DeletedRows deleted, List<StagedDeletion> written, StagedFragments added)
    implements Change {
  public static UpdateRows deleting(TableVersion base, DeletedRows deleted) {
    return new UpdateRows(base, deleted, List.of(), StagedFragments.NONE);
  }

  @Override
  public TableLocation table() {
    return base.location();
  }

  @Override
  public Operation planOn(Head latest) {
    if (deleted.fragments().isEmpty()) {
      return new AppendRows(base, added).planOn(latest);
    }
    ManifestFile read = latest.earlier(base).manifest();
    latest.requireChangeable();
    ManifestFile now = latest.manifest();
    if (!deleted.fragments().stream().allMatch(id -> keepsValues(read, now, id))
        || (added.size() > 0 && !now.hasFieldsOf(read))) {
      throw conflict(table());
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
  public void discard() {
    added.discard(table());
    written.forEach(file -> file.path().ifPresent(TableFiles.toChange(table())::delete));
  }

  static OvertakenException conflict(TableLocation table) {
    return new OvertakenException(
        table,
        "another writer has changed some of the rows that were to be deleted. Nothing was deleted. Run the statement again");
  }
}
