package io.lanceidx.core.change;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.Rewrites;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.util.List;
import java.util.Objects;

/**
 * Puts rewritten fragments in place of their sources. A merge whose fragments another writer has
 * changed is left out.
 *
 * <p>It remaps no index. Lance would do that on one machine, in memory for every row, and spoils
 * some indexes by it. The new fragments are simply not covered until the next refresh. With stable
 * row ids there is nothing to remap.
 */
public final class ReplaceFragments implements Change {
  private record ReserveIds(TableLocation table, int count) implements Change {
    @Override
    public Operation planOn(Head latest) {
      latest.requireSafe();
      return new Operation.ReserveIds(count);
    }
  }

  private final TableVersion base;
  private final List<Rewrites.Merged> merges;
  private final int firstId;
  private List<Rewrites.Merged> fitting = List.of();

  private ReplaceFragments(TableVersion base, List<Rewrites.Merged> merges, int firstId) {
    this.base = base;
    this.merges = merges;
    this.firstId = firstId;
  }

  /** Returns the merges that landed. */
  public static List<Rewrites.Merged> commit(
      Engine engine, TableVersion base, List<Rewrites.Merged> merges) {
    // Lance moves an index's coverage to the new fragments before it gives them ids.
    int count = merges.stream().mapToInt(merged -> merged.result().size()).sum();
    ReplaceFragments change =
        new ReplaceFragments(
            base, merges, base.stableRowIds() ? reserveIds(engine, base.location(), count) : 0);
    Committer.commit(engine, change);
    merges.stream()
        .filter(merged -> !change.fitting.contains(merged))
        .forEach(merged -> merged.result().discard(base.location()));
    return change.fitting;
  }

  /** Takes a version of its own, and returns the first of the ids. */
  public static int reserveIds(Engine engine, TableLocation table, int count) {
    long version = Committer.commit(engine, new ReserveIds(table, count));
    return Committer.landedManifest(engine, table, version)
            .orElseThrow(
                () ->
                    new RefusedChangeException(
                        table,
                        "version %d can't be read. Nothing was compacted".formatted(version)))
            .lastFragmentId()
        - count
        + 1;
  }

  @Override
  public TableLocation table() {
    return base.location();
  }

  @Override
  public Operation planOn(Head latest) {
    ManifestFile read = latest.earlier(base).manifest();
    ManifestFile now = latest.requireSafe();
    // An index that has appeared would be made to cover the new fragments too.
    boolean keepsIndexes =
        !base.stableRowIds()
            || read.indexes().stream()
                .map(ManifestFile::uuidOf)
                .toList()
                .containsAll(now.indexes().stream().map(ManifestFile::uuidOf).toList());
    fitting =
        merges.stream()
            .filter(
                merged ->
                    merged.merge().ids().stream()
                        .allMatch(
                            id ->
                                Objects.equals(read.fragments().get(id), now.fragments().get(id))))
            .toList();
    if (fitting.isEmpty() || !now.hasFieldsOf(read) || !keepsIndexes) {
      throw new OvertakenException(
          table(),
          "another writer changed it while it was compacted. Nothing was compacted. Try again");
    }
    fitting.forEach(merged -> merged.result().requireWhole(table()));
    return new Operation.Rewrite(fitting, firstId);
  }

  @Override
  public void discard() {
    merges.forEach(merged -> merged.result().discard(table()));
  }
}
