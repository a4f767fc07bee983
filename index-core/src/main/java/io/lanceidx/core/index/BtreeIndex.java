package io.lanceidx.core.index;

import static io.lanceidx.core.lance.DamagedFileException.check;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.lance.FileIdentity;
import io.lanceidx.core.lance.IndexFile;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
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
  private static final String UNKNOWN_LAYOUT = "its layout is not known";
  private static final String MISMATCH = "its pages disagree with their lookup file";

  private record Lookup(int rows, int pageRows, String idColumn, List<PageSummary> pages) {}

  private record LookupKey(FileIdentity lookup, FileIdentity data)
      implements IndexCache.Key<Lookup> {
    @Override
    public long heapBytes(Lookup value) {
      return 200L * value.pages().size();
    }
  }

  /** The pages to read for a probe, and whether they hold the rows wanted or all the others. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Search(int[] pages, boolean forOthers) {}

  private final TableLocation location;
  private final IndexBinding binding;
  private final IndexCache cache;
  private final ReadMetrics metrics;
  private final FileIdentity file;
  private final Lookup lookup;

  BtreeIndex(TableLocation location, IndexBinding binding, IndexCache cache, ReadMetrics metrics) {
    this.location = location;
    this.binding = binding;
    this.cache = cache;
    this.metrics = metrics;
    this.file = FileIdentity.of(location, binding.file(DATA_FILE));
    LookupKey key = new LookupKey(FileIdentity.of(location, binding.file(LOOKUP_FILE)), file);
    this.lookup = cache.get(key, metrics, this::readLookup);
  }

  @Override
  public FileIdentity file() {
    return file;
  }

  @Override
  public long bytes() {
    return file.knownSize().orElse(plainBytes(lookup.rows()));
  }

  private long plainBytes(long rows) {
    return rows * (Long.BYTES + binding.column().type().estimatedWidth());
  }

  @Override
  public long keyCount() {
    return Math.min(lookup.rows(), 2 + summaries().stream().mapToLong(PageSummary::mostKeys).sum());
  }

  @Override
  public double shareRead(Probe probe) {
    return probe.filter().mayThrow()
        ? 1
        : search(probe).pages().length / Math.max(1.0, summaries().size());
  }

  public List<PageSummary> summaries() {
    return lookup.pages();
  }

  /** The fewer of the pages that may hold a wanted row and those that may hold another. */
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
  public Parts<BtreePage> pages() {
    long heapBytes = 8L * lookup.pageRows() + 40 * keyCount() / Math.max(1, summaries().size());
    return new Parts<>(file, heapBytes, cache, metrics, this::readPages);
  }

  private Lookup readLookup() {
    try (IndexFile data = open(DATA_FILE);
        IndexFile pages = open(LOOKUP_FILE)) {
      Optional<ColumnType> type = Optional.of(binding.column().type());
      check(
          data.typeOf(VALUES).equals(type) && pages.typeOf("min").equals(type),
          "its keys are not the column's type");
      check(!pages.metadata("range_partitioned").equals(Optional.of("true")), UNKNOWN_LAYOUT);
      String batchSize = pages.metadata("batch_size").orElse("");
      check(batchSize.matches("[1-9]\\d{0,7}"), UNKNOWN_LAYOUT);
      int pageRows = Integer.parseInt(batchSize);
      int rows = data.rows();
      check(pages.rows() == (rows + pageRows - 1L) / pageRows, MISMATCH);
      String idColumn = data.typeOf("ids").isPresent() ? "ids" : "row_ids";
      return new Lookup(rows, pageRows, idColumn, readSummaries(pages, rows, pageRows));
    }
  }

  private List<PageSummary> readSummaries(IndexFile pages, int rows, int pageRows) {
    List<PageSummary> summaries = new ArrayList<>();
    pages.read(
        List.of("min", "max", "null_count", "page_idx"),
        List.of(new IndexFile.Rows(0, pages.rows())),
        pageRows,
        metrics,
        batch -> {
          Values first = batch.values("min");
          Values last = batch.values("max");
          long[] nullRows = ((Values.Longs) batch.values("null_count")).values();
          long[] numbers = ((Values.Longs) batch.values("page_idx")).values();
          for (int row = 0; row < batch.size(); row++) {
            check(numbers[row] == summaries.size(), UNKNOWN_LAYOUT);
            int size = Math.min(pageRows, rows - summaries.size() * pageRows);
            summaries.add(PageSummary.of(size, (int) nullRows[row], first.get(row), last.get(row)));
          }
        });
    return summaries;
  }

  private void readPages(int[] numbers, Consumer<BtreePage> sink) {
    var next = Arrays.stream(numbers).iterator();
    try (IndexFile data = open(DATA_FILE)) {
      data.read(
          List.of(VALUES, lookup.idColumn()),
          Parts.rows(numbers, lookup.pageRows(), lookup.rows()),
          lookup.pageRows(),
          metrics,
          batch -> {
            BtreePage page = BtreePage.of(batch.values(VALUES), batch.rowIds(lookup.idColumn()));
            check(summaries().get(next.nextInt()).describes(page), MISMATCH);
            sink.accept(page);
          });
    }
  }

  private IndexFile open(String fileName) {
    return IndexFile.open(location, binding.file(fileName));
  }
}
