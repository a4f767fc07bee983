package io.lanceidx.core.index;

import static io.lanceidx.core.lance.DamagedFileException.check;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.format.Posting;
import io.lanceidx.core.format.PostingCursor;
import io.lanceidx.core.lance.FileIdentity;
import io.lanceidx.core.lance.IndexFile;
import io.lanceidx.core.query.Operator;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import io.lanceidx.core.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A bitmap or label-list segment: one file with a row a key, in the columns {@code keys} and {@code
 * bitmaps}. One key may be NULL, and older writers left the keys unsorted.
 */
public final class BitmapIndex implements Index {
  private static final String FILE = "bitmap_page_lookup.lance";
  private static final String KEYS = "keys";
  private static final String POSTINGS = "bitmaps";
  private static final int BATCH_BYTES = 4 << 20;
  private static final int KEYS_PER_BATCH = 1 << 16;

  private static final List<Value> ZEROS = List.of(Value.of(0), Value.of(0.0), Value.of(""));
  private static final Set<ColumnType> ROUNDED =
      Set.of(
          ColumnType.Scalar.TIMESTAMP, ColumnType.Scalar.TIMESTAMP_NTZ, ColumnType.Scalar.DURATION);

  /** Costing reads no more keys than this. */
  private static final int MOST_KEYS_COSTED = 1 << 20;

  private record KeyCountKey(FileIdentity file) implements IndexCache.Key<Integer> {
    @Override
    public long heapBytes(Integer count) {
      return 0;
    }
  }

  private record KeysKey(FileIdentity file) implements IndexCache.Key<List<Value>> {
    @Override
    public long heapBytes(List<Value> keys) {
      return keys.stream().mapToLong(Value::heapBytes).sum();
    }
  }

  private final TableLocation location;
  private final IndexBinding binding;
  private final IndexCache cache;
  private final ReadMetrics metrics;
  private final FileIdentity file;
  private final int keyCount;

  BitmapIndex(TableLocation location, IndexBinding binding, IndexCache cache, ReadMetrics metrics) {
    this.location = location;
    this.binding = binding;
    this.cache = cache;
    this.metrics = metrics;
    this.file = FileIdentity.of(location, binding.file(FILE));
    this.keyCount = cache.get(new KeyCountKey(file), metrics, this::readKeyCount);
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
    return file.knownSize().orElse(estimate);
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
    if (keyCount > MOST_KEYS_COSTED) {
      return probe.filter().tests().allMatch(BitmapIndex::namesItsKeys) ? 0 : 1;
    }
    double share = keys().stream().filter(probe::accepts).count() / Math.max(1.0, keyCount);
    return Math.min(share, 1 - share);
  }

  private static boolean namesItsKeys(ValueTest test) {
    return test instanceof ValueTest.In
        || test instanceof ValueTest.IsNull
        || (test instanceof ValueTest.Compare compare && compare.operator() == Operator.EQUAL);
  }

  /** The keys in file order. Two may be equal: nanoseconds that fall in one microsecond. */
  public List<Value> keys() {
    return cache.get(new KeysKey(file), metrics, this::readKeys);
  }

  /** The postings, numbered as the {@link #keys} are. */
  public Parts<Posting> postings() {
    return new Parts<>(file, averagePostingBytes(), cache, metrics, this::readPostings);
  }

  private long averagePostingBytes() {
    return bytes() / Math.max(1, keyCount) + 1;
  }

  private int readKeyCount() {
    try (IndexFile lookup = open()) {
      check(
          lookup.typeOf(POSTINGS).equals(Optional.of(ColumnType.Scalar.BINARY)),
          "its layout is not known");
      check(
          lookup.typeOf(KEYS).equals(Optional.of(keyType())), "its keys are not the column's type");
      return lookup.rows();
    }
  }

  private List<Value> readKeys() {
    List<Value> keys = new ArrayList<>();
    try (IndexFile lookup = open()) {
      lookup.read(
          List.of(KEYS),
          List.of(new IndexFile.Rows(0, keyCount)),
          KEYS_PER_BATCH,
          metrics,
          page -> {
            Values values = page.values(KEYS);
            IntStream.range(0, page.size()).forEach(row -> keys.add(values.get(row)));
          });
    }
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

  private void readPostings(int[] keys, Consumer<Posting> sink) {
    PostingCursor parser = new PostingCursor();
    try (IndexFile lookup = open()) {
      lookup.read(
          List.of(POSTINGS),
          Parts.rows(keys, 1, keyCount),
          (int) Math.max(1, BATCH_BYTES / averagePostingBytes()),
          metrics,
          page -> {
            for (int row = 0; row < page.size(); row++) {
              sink.accept(parser.parse(page.bytes(POSTINGS, row)));
            }
          });
    }
  }

  private IndexFile open() {
    return IndexFile.open(location, binding.file(FILE));
  }
}
