package io.lanceidx.core.index;

import static io.lanceidx.core.io.DamagedFileException.check;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.io.UnsupportedFileException;
import io.lanceidx.core.query.Bounds;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.storage.LanceFile;
import io.lanceidx.core.storage.Reads;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.ColumnValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A btree segment. {@code page_data.lance} holds every row's value and id, sorted by value, in
 * pages of {@code batch_size} rows; {@code page_lookup.lance} holds each page's bounds and NULL
 * count.
 */
public final class BtreeIndex implements Index {
  private static final String LOOKUP_FILE = "page_lookup.lance";
  private static final String DATA_FILE = "page_data.lance";
  private static final String VALUES = "values";
  private static final String DAMAGED_LOOKUP = "its lookup file is damaged";
  private static final String MISMATCH = "its pages disagree with their lookup file";

  private record Lookup(
      int rows,
      int pageRows,
      String idColumn,
      List<PageSummary> pages,
      long keyBytes,
      OptionalLong dataBytes) {}

  private record LookupKey(FileIdentity lookup) implements ReadCache.Key<Lookup> {
    @Override
    public long heapBytes(Lookup value) {
      return (128 + 2 * value.keyBytes()) * value.pages().size();
    }
  }

  /** The pages to read for a probe, and whether they hold the rows wanted or all the others. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Search(int[] pages, boolean forOthers) {}

  private final TableLocation location;
  private final IndexBinding binding;
  private final ReadCache cache;
  private final Reads reads;
  private final ReadMetrics metrics;
  private final FileIdentity file;
  private final Lookup lookup;

  BtreeIndex(Engine engine, TableLocation location, IndexBinding binding, ReadMetrics metrics) {
    this.location = location;
    this.binding = binding;
    this.cache = engine.cache();
    this.reads = engine.storage().reads();
    this.metrics = metrics;
    this.lookup =
        cache.get(
            new LookupKey(FileIdentity.of(location, binding.file(LOOKUP_FILE))),
            metrics,
            this::readLookup);
    this.file = FileIdentity.of(location, binding.file(DATA_FILE));
  }

  @Override
  public FileIdentity file() {
    return file;
  }

  @Override
  public long bytes() {
    return lookup.dataBytes().orElse(plainBytes(lookup.rows()));
  }

  @Override
  public long keyBytes() {
    return lookup.keyBytes();
  }

  private long plainBytes(long rows) {
    return rows * (Long.BYTES + binding.column().type().estimatedWidth());
  }

  @Override
  public long keyCount() {
    long keys = summaries().stream().anyMatch(page -> page.nullRows() > 0) ? 1 : 0;
    Optional<Bounds> previous = Optional.empty();
    for (PageSummary page : summaries()) {
      keys += page.mostNewKeys(previous);
      previous = page.bounds();
    }
    return keys;
  }

  @Override
  public double shareRead(Probe probe) {
    return probe.filter().mayThrow()
        ? 1
        : shareOf(probe.likelyLateValues().orElseGet(() -> search(probe).pages().length));
  }

  /** About what share of the rows a probe, which must not throw, accepts. */
  public double shareAccepted(Probe probe) {
    Search search = search(probe);
    return search.forOthers()
        ? 1 - shareOf(search.pages().length) / 2
        : shareOf(search.pages().length);
  }

  private double shareOf(long pages) {
    return Math.min(1, (double) pages / Math.max(1.0, summaries().size()));
  }

  public List<PageSummary> summaries() {
    return lookup.pages();
  }

  /**
   * Chooses the shorter of two lists: the pages that may hold a row that the probe wants, and the
   * pages that may hold a row that it does not want.
   */
  public Search search(Probe probe) {
    IntStream.Builder wanted = IntStream.builder();
    IntStream.Builder others = IntStream.builder();
    for (int page = 0; page < summaries().size(); page++) {
      Set<Truth> results = summaries().get(page).results(probe.filter());
      if (results.remove(probe.wanted())) {
        wanted.add(page);
      }
      if (!results.isEmpty()) {
        others.add(page);
      }
    }
    Search direct = new Search(wanted.build().toArray(), false);
    Search inverse = new Search(others.build().toArray(), true);
    return inverse.pages().length < direct.pages().length ? inverse : direct;
  }

  /** The pages, numbered as the {@link #summaries} are. */
  public IndexPartReader<BtreePage> pages() {
    long heapBytes =
        8L * lookup.pageRows() + (4 + keyBytes()) * keyCount() / Math.max(1, summaries().size());
    return new IndexPartReader<>(location, file, heapBytes, cache, metrics, this::readPages);
  }

  private Lookup readLookup() {
    try (LanceFile pages = open(LOOKUP_FILE)) {
      // Such a btree has a data file for each range, and none by the usual name.
      UnsupportedFileException.require(
          !pages.metadata("range_partitioned").equals(Optional.of("true")),
          "it is partitioned by range, a layout that is not read");
      return readLookup(pages);
    }
  }

  private Lookup readLookup(LanceFile pages) {
    try (LanceFile data = open(DATA_FILE)) {
      Optional<ColumnType> type = Optional.of(binding.column().type());
      check(
          data.typeOf(VALUES).equals(type) && pages.typeOf("min").equals(type),
          "its keys are not the column's type");

      String batchSize = pages.metadata("batch_size").orElse("");
      check(batchSize.matches("[1-9]\\d{0,7}"), DAMAGED_LOOKUP);
      int pageRows = Integer.parseInt(batchSize);
      int rows = data.rows();
      check(pages.rows() == (rows + pageRows - 1L) / pageRows, MISMATCH);
      String idColumn = data.typeOf("ids").isPresent() ? "ids" : "row_ids";
      List<PageSummary> summaries = readSummaries(pages, rows, pageRows);
      double keyBytes =
          summaries.stream()
              .flatMap(page -> page.bounds().stream())
              .mapToLong(bounds -> bounds.greatest().heapBytes())
              .average()
              .orElse(0);
      return new Lookup(rows, pageRows, idColumn, summaries, (long) keyBytes, data.bytes());
    }
  }

  private List<PageSummary> readSummaries(LanceFile pages, int rows, int pageRows) {
    List<PageSummary> summaries = new ArrayList<>();
    pages.read(
        List.of("min", "max", "null_count", "page_idx"),
        List.of(new LanceFile.Rows(0, pages.rows())),
        pageRows,
        metrics,
        batch -> {
          ColumnValues first = batch.values("min");
          ColumnValues last = batch.values("max");
          long[] nullRows = ((ColumnValues.Longs) batch.values("null_count")).values();
          long[] numbers = ((ColumnValues.Longs) batch.values("page_idx")).values();
          for (int row = 0; row < batch.size(); row++) {
            check(numbers[row] == summaries.size(), DAMAGED_LOOKUP);
            int size = Math.min(pageRows, rows - summaries.size() * pageRows);
            summaries.add(PageSummary.of(size, (int) nullRows[row], first.get(row), last.get(row)));
          }
          return true;
        });
    return summaries;
  }

  private void readPages(int[] numbers, Predicate<BtreePage> sink) {
    var next = Arrays.stream(numbers).iterator();
    try (LanceFile data = open(DATA_FILE)) {
      data.read(
          List.of(VALUES, lookup.idColumn()),
          IndexPartReader.rows(numbers, lookup.pageRows(), lookup.rows()),
          lookup.pageRows(),
          metrics,
          batch -> {
            BtreePage page = BtreePage.of(batch.values(VALUES), batch.rowIds(lookup.idColumn()));
            check(summaries().get(next.nextInt()).describes(page), MISMATCH);
            return sink.test(page);
          });
    }
  }

  private LanceFile open(String fileName) {
    return reads.file(location, binding.file(fileName));
  }
}
