package io.lanceidx.core.verify;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tells from the manifests whether an index segment was built from the data that a fragment holds
 * now. Some Lance versions rewrite a column and leave the fragment in the index's coverage. The
 * index then lists rows under their old values, which no check of the index alone can see.
 */
public final class Provenance {
  private record Key(String table, Instant committedAt, UUID segment)
      implements IndexCache.Key<Set<Integer>> {
    @Override
    public long heapBytes(Set<Integer> fragments) {
      return 48L * fragments.size();
    }
  }

  /** A commit that added fragments, by its version, and whether it took them from sound ones. */
  private final Map<Long, Boolean> soundCommits = new HashMap<>();

  private final ManifestHistory history;
  private final ManifestFile builtFrom;
  private final Set<Integer> fieldIds;
  private final boolean structField;
  private ManifestHistory.@Nullable Arrival lastArrival;

  private Provenance(
      ManifestHistory history, ManifestFile builtFrom, Set<Integer> fieldIds, boolean structField) {
    this.history = history;
    this.builtFrom = builtFrom;
    this.fieldIds = fieldIds;
    this.structField = structField;
  }

  /**
   * The ids of the covered fragments whose values the segment may not have seen.
   *
   * @throws FailedReadException if a manifest can't be read just now
   */
  public static Set<Integer> doubtfulFragments(Snapshot snapshot, IndexSegment segment) {
    TableVersion table = snapshot.table();
    ManifestHistory history =
        ManifestHistory.of(table.location(), table.committedAt()).orElse(null);
    if (history == null) {
      // Not cached: another session may have the file system that shows more.
      return covered(
          snapshot,
          segment,
          fragment -> updatesMayHide(table, segment) || fragment.rewrittenInPlace());
    }
    return IndexCache.shared()
        .get(
            new Key(table.location().identity(), table.committedAt(), segment.uuid()),
            new ReadMetrics(),
            () -> covered(snapshot, segment, doubt(history, table, segment)));
  }

  /** Compares manifests where they remain, and goes by the signs in the newest where they don't. */
  private static Predicate<Fragment> doubt(
      ManifestHistory history, TableVersion table, IndexSegment segment) {
    ManifestFile now = history.existing(table.version());
    Set<Integer> fieldIds = now.idsWithin(segment.fieldIds().get(0));
    Predicate<Fragment> showsRisk =
        fragment ->
            updatesMayHide(table, segment)
                || (fragment.rewrittenInPlace()
                    && !now.filesHolding(fragment.id(), fieldIds)
                        .equals(fragment.dataFiles().subList(0, 1)));
    ManifestFile builtFrom =
        segment.builtFrom() <= table.version()
            ? history.at(segment.builtFrom()).orElse(null)
            : null;
    // Without that version, the changes since the oldest one that is left can still be seen.
    ManifestFile start =
        builtFrom != null
            ? builtFrom
            : history.survivorAfter(segment.builtFrom(), table.version(), any -> true);
    Provenance provenance = new Provenance(history, start, fieldIds, isOnStructField(segment));
    return fragment ->
        (builtFrom == null && showsRisk.test(fragment))
            || provenance
                .isSound(fragment.id(), now)
                .map(sound -> !sound)
                .orElseGet(
                    () ->
                        showsRisk.test(fragment)
                            || provenance.hasChangedSinceFirstSeen(fragment.id(), now));
  }

  /** Under stable row ids, Lance 0.38 keeps an updated struct's rows in its fields' indexes. */
  private static boolean updatesMayHide(TableVersion table, IndexSegment segment) {
    return table.stableRowIds() && isOnStructField(segment);
  }

  private static boolean isOnStructField(IndexSegment segment) {
    return segment.column().orElseThrow().path().size() > 1;
  }

  private static Set<Integer> covered(
      Snapshot snapshot, IndexSegment segment, Predicate<Fragment> doubtful) {
    return snapshot.fragments().stream()
        .filter(segment::covers)
        .filter(doubtful)
        .map(Fragment::id)
        .collect(Collectors.toUnmodifiableSet());
  }

  /**
   * Whether the index has the values of a fragment as of a version. Empty if the history is gone.
   */
  private Optional<Boolean> isSound(int fragment, ManifestFile version) {
    if (builtFrom.fragments().containsKey(fragment)) {
      return Optional.of(hasSameFiles(fragment, builtFrom, version));
    }
    // The index gained the fragment later, when a compaction or an update moved rows into it.
    return arrivalOf(fragment, version)
        .map(
            arrival -> hasSameFiles(fragment, arrival.after(), version) && movedSoundRows(arrival));
  }

  private boolean hasChangedSinceFirstSeen(int fragment, ManifestFile now) {
    return !hasSameFiles(
        fragment,
        history.survivorAfter(
            builtFrom.version(), now.version(), past -> past.fragments().containsKey(fragment)),
        now);
  }

  private boolean hasSameFiles(int fragment, ManifestFile earlier, ManifestFile later) {
    return earlier.filesHolding(fragment, fieldIds).equals(later.filesHolding(fragment, fieldIds));
  }

  /** Neighbouring fragments mostly arrived together, which saves the search. */
  private Optional<ManifestHistory.Arrival> arrivalOf(int fragment, ManifestFile version) {
    Predicate<ManifestFile> holdsIt = past -> past.fragments().containsKey(fragment);
    if (lastArrival == null
        || holdsIt.test(lastArrival.before())
        || !holdsIt.test(lastArrival.after())) {
      lastArrival = history.arrival(builtFrom.version(), version.version(), holdsIt).orElse(null);
    }
    return Optional.ofNullable(lastArrival);
  }

  private boolean movedSoundRows(ManifestHistory.Arrival arrival) {
    Boolean known = soundCommits.get(arrival.after().version());
    if (known != null) {
      return known;
    }
    List<Integer> sources = new ArrayList<>();
    arrival
        .before()
        .fragments()
        .forEach(
            (id, fragment) -> {
              Proto.FragmentEntry after = arrival.after().fragments().get(id);
              if (after == null || !after.getDeletionFile().equals(fragment.getDeletionFile())) {
                sources.add(id);
              }
            });
    boolean keepsValues =
        !structField
            || sources.isEmpty()
            || history
                .transactionOf(arrival.after())
                .filter(Proto.TransactionRecord::hasCompaction)
                .isPresent();
    boolean sound =
        keepsValues
            && sources.stream().allMatch(id -> isSound(id, arrival.before()).orElse(!structField));
    soundCommits.put(arrival.after().version(), sound);
    return sound;
  }
}
