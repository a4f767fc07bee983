package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.format.DeletionVectors;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.lance.manifest.ManifestFragments;
import io.lanceidx.core.table.Deletions;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.lance.CommitBuilder;
import org.lance.FragmentMetadata;
import org.lance.operation.Delete;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * The rows that one statement deletes. Lance marks them in their fragments' deletion vectors, so
 * the indexes stay.
 */
public final class DeletedRows implements Serializable {
  private static final long serialVersionUID = 1L;

  /** By fragment id. */
  private final Map<Integer, RoaringBitmap> offsets = new TreeMap<>();

  public void add(long rowAddress) {
    offsetsIn((int) (rowAddress >>> Integer.SIZE)).add((int) rowAddress);
  }

  public void addAll(DeletedRows others) {
    others.offsets.forEach((fragment, rows) -> offsetsIn(fragment).or(rows));
  }

  private RoaringBitmap offsetsIn(int fragment) {
    return offsets.computeIfAbsent(fragment, any -> new RoaringBitmap());
  }

  /**
   * Lands beside appends, and beside deletes of other rows. Fails if one of these rows, which were
   * found in {@code base}, has since been rewritten, moved or deleted: an update deletes a row too,
   * and its new form must not escape.
   */
  public void commit(TableVersion base) {
    if (offsets.isEmpty()) {
      return;
    }
    ManifestFile read = CommitGuard.manifestOf(base);
    new Committer(base.location())
        .commit(
            latest -> {
              CommitGuard.requireChangeable(base.location(), latest);
              ManifestFile now = CommitGuard.manifestOf(base.location(), latest);
              List<FragmentMetadata> updated = new ArrayList<>();
              List<Long> emptied = new ArrayList<>();
              for (int id : offsets.keySet()) {
                if (!keepsValues(read, now, id)) {
                  throw conflict(base);
                }
                Datasets.call(
                        "Can't delete from Lance table " + base.location(),
                        base.location(),
                        () -> without(latest.getFragment(id), base))
                    .ifPresentOrElse(updated::add, () -> emptied.add((long) id));
              }
              return new Committer.Attempt(
                  new CommitBuilder(latest),
                  latest.version(),
                  Delete.builder()
                      .updatedFragments(updated)
                      .deletedFragmentIds(emptied)
                      .predicate("")
                      .build());
            });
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

  /** Writes the fragment's new deletion vector. Empty if no row is left. */
  private Optional<FragmentMetadata> without(org.lance.Fragment fragment, TableVersion base) {
    RoaringBitmap rows = offsetsIn(fragment.getId());
    if (rows.getCardinality() == fragment.metadata().getPhysicalRows()
        && fragment.metadata().getDeletionFile() == null) {
      return Optional.empty();
    }
    Optional<FragmentMetadata> after =
        Optional.ofNullable(fragment.deleteRows(Arrays.stream(rows.toArray()).boxed().toList()));
    if (fragment.countRows() - after.map(FragmentMetadata::getNumRows).orElse(0L)
        != rows.getCardinality()) {
      throw conflict(base);
    }
    after.ifPresent(written -> readBack(written, rows, base.location()));
    return after;
  }

  /** Lance does not report a small write that fails. */
  private static void readBack(FragmentMetadata written, RoaringBitmap rows, TableLocation table) {
    Fragment fragment = ManifestFragments.of(written);
    String path = ((Deletions.InFile) fragment.deletions()).path();
    try {
      ImmutableRoaringBitmap deleted =
          DeletionVectors.parse(path, CommitGuard.filesOf(table).readAll(path), fragment);
      DamagedFileException.check(
          deleted.contains(rows.toMutableRoaringBitmap()), "it lacks some of the rows");
    } catch (DamagedFileException problem) {
      CommitGuard.filesOf(table).delete(path);
      throw CommitGuard.refusal(
          table,
          "its new deletion file does not read back, as %s. Its disk may be full. Nothing was deleted"
              .formatted(problem.getMessage()));
    }
  }

  private static LanceIdxException conflict(TableVersion base) {
    return CommitGuard.refusal(
        base.location(),
        "another writer has changed some of the rows that were to be deleted. Nothing was deleted. Run the statement again");
  }
}
