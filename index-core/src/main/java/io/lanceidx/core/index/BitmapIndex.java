package io.lanceidx.core.index;

import static io.lanceidx.core.io.DamagedFileException.check;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.Posting;
import io.lanceidx.core.format.PostingCursor;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.io.UnsupportedFileException;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.storage.LanceFile;
import io.lanceidx.core.storage.Reads;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A bitmap or label-list segment: one file with a row a key, in the columns {@code keys} and {@code
 * bitmaps}. One key may be NULL, and older writers left the keys unsorted.
 */
public final class BitmapIndex implements Index {
  private static final String FILE = "bitmap_page_lookup.lance";
  private static final String KEYS = "keys";
  private static final String POSTINGS = "bitmaps";

  private static final int KEYS_PER_BATCH = 1 << 12;
  private static final int SAMPLED_KEYS = 64;

  private static final List<Value> ZEROS = List.of(Value.of(0), Value.of(0.0), Value.of(""));
  private static final Set<ColumnType> ROUNDED =
      Set.of(
          ColumnType.Scalar.TIMESTAMP, ColumnType.Scalar.TIMESTAMP_NTZ, ColumnType.Scalar.DURATION);

  private record Outline(int keyCount, long keyBytes, OptionalLong fileBytes) {}

  private record OutlineKey(FileIdentity file) implements ReadCache.Key<Outline> {
    @Override
    public long heapBytes(Outline outline) {
      return 48;
    }
  }

  private record IndexKeysCacheKey(FileIdentity file) implements ReadCache.Key<List<Value>> {
    @Override
    public long heapBytes(List<Value> keys) {
      return keys.stream().mapToLong(Value::heapBytes).sum();
    }
  }

  private final TableLocation location;
  private final IndexBinding binding;
  private final ReadCache cache;
  private final Reads reads;
  private final ReadMetrics metrics;
  private final FileIdentity file;
  private final Outline outline;
  private final int keyCount;

  BitmapIndex(Engine engine, TableLocation location, IndexBinding binding, ReadMetrics metrics) {
    this.location = location;
    this.binding = binding;
    this.cache = engine.cache();
    this.reads = engine.storage().reads();
    this.metrics = metrics;
    this.file = FileIdentity.of(location, binding.file(FILE));
    this.outline = cache.get(new OutlineKey(file), metrics, this::readOutline);
    this.keyCount = outline.keyCount();
  }

  @Override
  public FileIdentity file() {
    return file;
  }

  @Override
  public long bytes() {
    // Up to 2 bytes a row, 8 for each container of 65,536 rows that a key touches, 16 a fragment.
    long rows = binding.rows();
    long estimate =
        Math.min(2 * rows, keyCount * (rows / 8 + 1))
            + 8 * Math.min(rows, keyCount * (rows / 65_536 + 1))
            + 16 * Math.min(rows, keyCount * (rows / 1_000_000 + 1));
    return outline.fileBytes().orElse(estimate);
  }

  @Override
  public long keyBytes() {
    return outline.keyBytes();
  }

  @Override
  public long keyCount() {
    return keyCount;
  }

  @Override
  public double shareRead(Probe probe) {
    if (!binding.kind().holdsValues()) {
      return 0;
    }
    if (probe.filter().mayThrow()) {
      return 1;
    }
    if (probe.likelyLateValues().isPresent()) {
      return Math.min(1, (double) probe.likelyLateValues().getAsLong() / Math.max(1.0, keyCount));
    }
    if (keyCount > CostModel.MOST_KEYS_COSTED) {
      return probe.namesItsValues() ? 0 : 1;
    }
    // A long list is mostly a join's keys, which the index is likely to hold.
    long listed = probe.filter() instanceof ValueTest test ? test.listedValues() : 0;
    long accepted =
        listed > CostModel.LONG_LIST
            ? Math.min(listed, keyCount)
            : keys().stream().filter(probe::accepts).count();
    double share = accepted / Math.max(1.0, keyCount);
    return Math.min(share, 1 - share);
  }

  /**
   * The keys in file order. Two may be equal: nanoseconds that fall in one microsecond.
   *
   * @throws UnsupportedFileException if they would take too much of the heap
   */
  public List<Value> keys() {
    return cache.get(new IndexKeysCacheKey(file), metrics, this::readKeys);
  }

  /** The postings, numbered as the {@link #keys} are. */
  public IndexPartReader<Posting> postings() {
    return new IndexPartReader<>(
        location, file, averagePostingBytes(), cache, metrics, this::readPostings);
  }

  private long averagePostingBytes() {
    return bytes() / Math.max(1, keyCount) + 1;
  }

  /** Visits the keys in file order, and holds none of them. */
  public void forEachKey(Consumer<Value> visitor) {
    try (LanceFile lookup = open()) {
      forEachKey(lookup, keyCount, visitor);
    }
  }

  private void forEachKey(LanceFile lookup, int count, Consumer<Value> visitor) {
    lookup.read(
        List.of(KEYS),
        List.of(new LanceFile.Rows(0, count)),
        KEYS_PER_BATCH,
        metrics,
        page -> {
          ColumnValues values = page.values(KEYS);
          IntStream.range(0, page.size()).forEach(row -> visitor.accept(values.get(row)));
          return true;
        });
  }

  private Outline readOutline() {
    try (LanceFile lookup = open()) {
      check(
          lookup.typeOf(POSTINGS).equals(Optional.of(ColumnType.Scalar.BINARY)),
          "it has no postings");
      check(
          lookup.typeOf(KEYS).equals(Optional.of(keyType())), "its keys are not the column's type");
      LongSummaryStatistics sizes = new LongSummaryStatistics();
      sizes.accept(Value.of(0).heapBytes());
      if (keyType() == ColumnType.Scalar.STRING || keyType() == ColumnType.Scalar.BINARY) {
        forEachKey(
            lookup, Math.min(SAMPLED_KEYS, lookup.rows()), key -> sizes.accept(key.heapBytes()));
      }
      return new Outline(lookup.rows(), (long) sizes.getAverage(), lookup.bytes());
    }
  }

  private List<Value> readKeys() {
    long mostBytes = MemoryBudget.of(cache).mostKeyBytes();
    String tooMany =
        "its keys take over %d MB, which is too much for this heap".formatted(mostBytes >> 20);
    UnsupportedFileException.require(keyCount * keyBytes() <= 2 * mostBytes, tooMany);
    List<Value> keys = new ArrayList<>();
    long[] bytes = {0};
    forEachKey(
        key -> {
          bytes[0] += key.heapBytes();
          UnsupportedFileException.require(bytes[0] <= mostBytes, tooMany);
          keys.add(key);
        });
    // A zeroed stretch of keys decodes without an error. Only times are rounded into one key.
    check(
        ROUNDED.contains(keyType())
            || ZEROS.stream().allMatch(zero -> keys.indexOf(zero) == keys.lastIndexOf(zero)),
        "its keys are damaged");
    return keys;
  }

  private ColumnType keyType() {
    ColumnType column = binding.column().type();
    return binding.kind().holdsValues() ? column : column.children().get(0);
  }

  private void readPostings(int[] keys, Predicate<Posting> sink) {
    PostingCursor parser = new PostingCursor();
    try (LanceFile lookup = open()) {
      lookup.read(
          List.of(POSTINGS),
          IndexPartReader.rows(keys, 1, keyCount),
          (int) Math.max(1, MemoryBudget.LOCAL_READ_BYTES / averagePostingBytes()),
          metrics,
          page -> {
            for (int row = 0; row < page.size(); row++) {
              if (!sink.test(parser.parse(page.bytes(POSTINGS, row)))) {
                return false;
              }
            }
            return true;
          });
    }
  }

  private LanceFile open() {
    return reads.file(location, binding.file(FILE));
  }
}
