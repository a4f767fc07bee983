package io.lanceidx.core.plan;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.Estimate;
import io.lanceidx.core.cost.GroupGuesses;
import io.lanceidx.core.cost.TaskCosts;
import io.lanceidx.core.cost.ValueNeed;
import io.lanceidx.core.decoded.DecodedFragments;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.index.BtreeIndex;
import io.lanceidx.core.index.PageSummary;
import io.lanceidx.core.query.Bounds;
import io.lanceidx.core.query.Bucketing;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Where one column of a query comes from, fragment by fragment, and what is known of its values.
 */
final class ColumnPlan {
  private final Engine engine;
  private final ColumnUse use;
  private final Snapshot snapshot;
  private final List<Fragment> fragments;
  private final PlanOptions options;

  /** Best first. Even one that loses to the column tells how many values there are. */
  private final List<SegmentChoice> segments = new ArrayList<>();

  private final List<String> refusals = new ArrayList<>();
  private final List<Fragment> stored;

  ColumnPlan(
      Engine engine,
      ColumnUse use,
      Snapshot snapshot,
      List<Fragment> fragments,
      PlanOptions options) {
    this.engine = engine;
    this.use = use;
    this.snapshot = snapshot;
    this.fragments = fragments;
    this.options = options;
    snapshot.table().requireReadable(use.column());
    Optional<String> noIndexes =
        options.indexUse() == PlanOptions.IndexUse.NEVER
            ? Optional.of("use_scalar_index is false")
            : snapshot.failedRead();
    noIndexes.ifPresent(refusals::add);
    List<IndexSegment> candidates =
        noIndexes.isPresent() ? List.of() : snapshot.segmentsOn(use.column());
    SegmentChoice.prefetch(engine, snapshot.table().location(), candidates);
    for (IndexSegment segment : candidates) {
      if (segment.prunesScans()) {
        continue;
      }
      Outcome<SegmentChoice> choice = SegmentChoice.of(engine, segment, use, snapshot, options);
      choice.toOptional().ifPresent(segments::add);
      choice
          .require(SegmentChoice::beatsColumn, "reading the column costs less (see cost_based)")
          .refusal()
          .ifPresent(why -> refusals.add("index " + segment.name() + " is not used: " + why));
    }
    segments.sort(Comparator.comparing(choice -> choice.access().binding().kind()));
    this.stored = fragments.stream().filter(fragment -> chosenFor(fragment).isEmpty()).toList();
  }

  Column column() {
    return use.column();
  }

  Optional<IndexAccess> accessTo(Fragment fragment) {
    return chosenFor(fragment).map(choice -> choice.accessTo(fragment));
  }

  private Optional<SegmentChoice> chosenFor(Fragment fragment) {
    for (SegmentChoice choice : segments) {
      if (choice.beatsColumn() && choice.segment().covers(fragment)) {
        return Optional.of(choice);
      }
    }
    return Optional.empty();
  }

  /** The fragments in which it is read from the data files. */
  List<Fragment> stored() {
    return stored;
  }

  Estimate estimate() {
    long rows = stored().stream().mapToLong(Fragment::physicalRows).sum();
    long values = segments.isEmpty() ? rows : mostIndexedValues();
    return segments.stream()
        .filter(SegmentChoice::beatsColumn)
        .map(SegmentChoice::estimate)
        .reduce(
            options.costs().fromStorage(column(), rows, values).plus(customTests(rows)),
            Estimate::plus);
  }

  /** A test without a kernel runs once for each key of each fragment. */
  private Estimate customTests(long storedRows) {
    long tests = use.probes().stream().filter(probe -> probe.filter().mayThrow()).count();
    return tests == 0 || storedRows == 0 || !column().type().isOrdered()
        ? Estimate.NONE
        : CostModel.ofCustomTests(
            tests * Math.min((double) storedRows, (double) likelyValues() * stored.size()));
  }

  /** What decoding it from the data files takes, unless this JVM has done that. */
  double firstReadNanos() {
    long rows =
        stored.stream()
            .filter(
                fragment ->
                    !DecodedFragments.isCached(
                        engine.cache(), snapshot.table(), fragment, column()))
            .mapToLong(Fragment::physicalRows)
            .sum();
    Estimate reading = options.costs().fromStorage(column(), rows, rows);
    return reading.coldNanos() - reading.warmNanos();
  }

  /** Why some fragments are read from the data files, and what would help if anything would. */
  List<String> notes() {
    Stream<String> unproven =
        segments.stream()
            .filter(choice -> !choice.unproven().isEmpty())
            .map(choice -> withoutProof(choice.segment()))
            .distinct();
    return Stream.concat(unproven, whyStored().stream()).toList();
  }

  static String withoutProof(IndexSegment segment) {
    return "nothing proves that index %s matches its column, so the column is read; CALL verify_indexes gives a proof"
        .formatted(segment.name());
  }

  private List<String> whyStored() {
    if (stored.isEmpty()) {
      return List.of();
    }
    List<String> notes = new ArrayList<>(refusals);
    Optional<SegmentChoice> used = segments.stream().filter(SegmentChoice::beatsColumn).findFirst();
    long uncovered = stored.stream().filter(fragment -> !isCounted(fragment)).count();
    if (used.isPresent() && uncovered > 0) {
      notes.add(
          "index %s does not cover %d of %d fragments; refresh_indexes adds them"
              .formatted(used.get().segment().name(), uncovered, fragments.size()));
    } else if (notes.isEmpty() && isWorthAnIndex()) {
      notes.add("no index on " + column() + "; create_index makes one");
    }
    return notes;
  }

  /**
   * An index finds single values fast, and counts few. It does nothing for a measure or a bucket.
   */
  private boolean isWorthAnIndex() {
    boolean looksUp =
        use.need() == ValueNeed.FEW_KEYS && use.probes().stream().anyMatch(Probe::namesItsValues);
    return (looksUp || use.isKey())
        && CostModel.isWorthAnIndex(snapshot.liveRows(), looksUp, this::likelyValues);
  }

  /** Whether some segment has counted the values of this fragment. */
  boolean isCounted(Fragment fragment) {
    return segments.stream().anyMatch(choice -> choice.segment().covers(fragment));
  }

  /** A bound on the distinct values in the counted fragments. */
  long mostIndexedValues() {
    return SharedKeys.mostIn(engine.cache(), segments.stream().map(SegmentChoice::index).toList());
  }

  /**
   * A guess at the distinct values in the whole table: segments and new rows mostly share keys. A
   * btree gives only a loose bound, so a column that is read anyway is sampled instead.
   */
  long likelyValues() {
    long indexed =
        segments.stream()
            .mapToLong(choice -> choice.facts().keys())
            .max()
            .orElse(snapshot.liveRows());
    boolean known =
        countedValues() > 0
            || (!segments.isEmpty() && segments.stream().allMatch(SegmentChoice::beatsColumn));
    if (column().type() instanceof ColumnType.ListOf && !fragments.isEmpty()) {
      return ColumnSample.repeatsOf(engine, snapshot, List.of(column())).likelyValues();
    }
    return known || fragments.isEmpty() || !TaskCosts.isWorthSampling(indexed)
        ? indexed
        : Math.min(
            indexed, ColumnSample.repeatsOf(engine, snapshot, List.of(column())).likelyValues());
  }

  /**
   * A guess at its buckets: as many as the first values of a btree's pages fall in, if they share
   * some.
   */
  long likelyBuckets(Bucketing buckets) {
    List<PageSummary> pages = btree().map(BtreeIndex::summaries).orElse(List.of());
    int step = pages.size() / (int) GroupGuesses.BUCKETS + 1;
    List<Value> starts =
        IntStream.range(0, pages.size() / step)
            .mapToObj(page -> pages.get(page * step))
            .flatMap(page -> page.bounds().stream())
            .map(Bounds::least)
            .toList();
    try {
      long found = starts.stream().map(buckets::apply).distinct().count();
      return found < starts.size() ? found : GroupGuesses.BUCKETS;
    } catch (Exception onAValueThatMayNotCount) { // Scala throws checked ones undeclared.
      return GroupGuesses.BUCKETS;
    }
  }

  /**
   * The share of the rows that pass a test which can't throw, if the column has a btree to tell.
   */
  OptionalDouble shareInBtree(Filter test) {
    return btree().stream()
        .mapToDouble(btree -> btree.shareAccepted(new Probe(test, Truth.TRUE)))
        .findAny();
  }

  private Optional<BtreeIndex> btree() {
    return segments.stream()
        .map(SegmentChoice::index)
        .findFirst()
        .filter(BtreeIndex.class::isInstance)
        .map(BtreeIndex.class::cast);
  }

  /** The most keys in a segment of a bitmap, which unlike a btree counts them. 0 if it has none. */
  long countedValues() {
    return segments.stream()
        .filter(choice -> choice.access().binding().kind() == IndexKind.BITMAP)
        .mapToLong(choice -> choice.facts().keys())
        .max()
        .orElse(0);
  }

  /** Whether its values are short, and either repeat or fit the cache. */
  boolean hasCheapDictionary() {
    return CostModel.isShort(column().type(), snapshot.table().bytesPerRow())
        && (options.costs().memory().mayCache((double) snapshot.liveRows() * (double) valueBytes())
            || CostModel.isNarrow(likelyValues()));
  }

  /** The same as {@link #valueBytes}, but it looks at some stored strings or binaries. */
  long sampledValueBytes() {
    boolean varies =
        column().type() == ColumnType.Scalar.STRING || column().type() == ColumnType.Scalar.BINARY;
    return varies && !stored.isEmpty()
        ? Math.max(
            valueBytes(), ColumnSample.likelyValueBytes(engine, snapshot, stored.get(0), column()))
        : valueBytes();
  }

  /** About how much heap one value takes. */
  long valueBytes() {
    return segments.stream()
        .mapToLong(choice -> choice.facts().keyBytes())
        .max()
        .orElse(Value.of(0).heapBytes() + snapshot.table().estimatedRowBytes(List.of(column())));
  }
}
