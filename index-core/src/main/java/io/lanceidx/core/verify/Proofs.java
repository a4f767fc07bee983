package io.lanceidx.core.verify;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * An index answers alone only for the fragments for which there is a proof that it matches the
 * column: a {@link SegmentReceipt}, or the history that {@link OnePass} looks for.
 */
public final class Proofs {
  /** On an object store, a missing proof is looked for again after this long. */
  private static final long PATIENCE_MILLIS = Duration.ofMinutes(1).toMillis();

  /** {@code receipt} changes when the segment's receipt may have. */
  private record Key(String table, Instant committedAt, UUID segment, List<Long> receipt)
      implements ReadCache.Key<Set<Integer>> {
    @Override
    public long heapBytes(Set<Integer> fragments) {
      return 48L * fragments.size();
    }
  }

  private Proofs() {}

  /**
   * The ids of the covered fragments that have no proof.
   *
   * @throws FailedReadException if a manifest can't be read just now
   */
  public static Set<Integer> unprovenFragments(
      Engine engine, Snapshot snapshot, IndexSegment segment) {
    TableVersion table = snapshot.table();
    Function<List<Long>, Key> keyFor =
        receipt ->
            new Key(table.location().identity(), table.committedAt(), segment.uuid(), receipt);
    ReadCache cache = engine.cache();
    long stamp = stampOf(table.location(), segment);
    long written = SegmentReceipt.WRITTEN.get();
    Key lasting = keyFor.apply(List.of(stamp, written));
    Set<Integer> unproven = cache.find(lasting, new ReadMetrics());
    if (unproven == null) {
      unproven =
          cache.get(
              keyFor.apply(List.of(stamp, written, System.currentTimeMillis() / PATIENCE_MILLIS)),
              new ReadMetrics(),
              () -> find(engine, snapshot, segment));
      if (unproven.isEmpty()) {
        cache.put(lasting, unproven);
      }
    }
    return unproven;
  }

  /**
   * Whether a segment of any type is known to hold nothing of a row that was deleted, or of a value
   * that was replaced.
   */
  public static boolean listsOnlyLiveRows(Engine engine, Snapshot snapshot, IndexSegment segment) {
    List<Fragment> covered = snapshot.fragmentsOf(segment);
    if (covered.stream().anyMatch(fragment -> fragment.liveRows() < fragment.physicalRows())) {
      return false;
    }
    return SegmentReceipt.of(engine, snapshot, segment)
            .filter(receipt -> receipt.wasBuiltFrom(covered))
            .isPresent()
        || engine
            .manifestsUpTo(snapshot.table().id())
            .flatMap(history -> history.at(segment.builtFrom()))
            .filter(
                source ->
                    source.fragments().size()
                        == OnePass.fragmentsOf(engine, snapshot, segment).size())
            .isPresent();
  }

  private static long stampOf(TableLocation table, IndexSegment segment) {
    try {
      return FileIdentity.of(table, SegmentReceipt.pathOf(segment.uuid())).changeStamp();
    } catch (UnusableFileException noReceipt) {
      return 0;
    }
  }

  private static Set<Integer> find(Engine engine, Snapshot snapshot, IndexSegment segment) {
    List<Fragment> covered = snapshot.fragmentsOf(segment);
    Map<Fragment, SegmentReceipt.Finding> findings =
        SegmentReceipt.of(engine, snapshot, segment)
            .map(receipt -> receipt.findings(covered))
            .orElse(Map.of());
    Set<Fragment> unproven = new HashSet<>(covered);
    unproven.removeIf(fragment -> findings.get(fragment) == SegmentReceipt.Finding.AGREES);
    if (!unproven.isEmpty()) {
      OnePass.fragmentsOf(engine, snapshot, segment).stream()
          .filter(fragment -> findings.get(fragment) != SegmentReceipt.Finding.DISAGREES)
          .forEach(unproven::remove);
    }
    return unproven.stream().map(Fragment::id).collect(Collectors.toUnmodifiableSet());
  }
}
