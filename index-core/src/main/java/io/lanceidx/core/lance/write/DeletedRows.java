package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.TableVersion;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.lance.CommitBuilder;
import org.lance.FragmentMetadata;
import org.lance.operation.Delete;
import org.roaringbitmap.RoaringBitmap;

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
              ManifestFile now = CommitGuard.requireSafe(base.location(), latest);
              List<FragmentMetadata> updated = new ArrayList<>();
              List<Long> emptied = new ArrayList<>();
              for (int id : offsets.keySet()) {
                if (!now.filesOf(id).equals(read.filesOf(id))) {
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
    return after;
  }

  private static LanceIdxException conflict(TableVersion base) {
    return CommitGuard.refusal(
        base.location(),
        "another writer has changed some of the rows that were to be deleted. Nothing was deleted. Run the statement again");
  }
}
