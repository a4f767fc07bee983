package io.lanceidx.core.index;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.format.IndexPart;
import io.lanceidx.core.lance.FileIdentity;
import io.lanceidx.core.lance.IndexFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Reads the numbered parts of one file through the cache, a bounded number of bytes at a time. */
public final class Parts<T extends IndexPart> {
  private static final long CHUNK_BYTES = 32 << 20;
  private static final long PART_OVERHEAD_BYTES = 256;

  /**
   * Lance buffers all of a read in native memory. Small reads reuse that memory, which is several
   * times faster than mapping more. An object store gets a whole chunk, for fewer round trips.
   */
  private static final long LOCAL_READ_BYTES = 4 << 20;

  /** Reads the given parts, which ascend, and hands them over in that order. */
  interface Reader<T> {
    void read(int[] parts, Consumer<T> sink);
  }

  private record PartKey<T extends IndexPart>(FileIdentity file, int part)
      implements IndexCache.Key<T> {
    @Override
    public long heapBytes(T value) {
      return value.heapBytes();
    }
  }

  /** Some parts, by their numbers. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Chunk<T>(int[] numbers, List<T> parts) {}

  private final FileIdentity file;
  private final long partBytes;
  private final IndexCache cache;
  private final ReadMetrics metrics;
  private final Reader<T> reader;

  Parts(
      FileIdentity file,
      long averagePartBytes,
      IndexCache cache,
      ReadMetrics metrics,
      Reader<T> reader) {
    this.file = file;
    this.partBytes = averagePartBytes + PART_OVERHEAD_BYTES;
    this.cache = cache;
    this.metrics = metrics;
    this.reader = reader;
  }

  /** The parts in the given order. A chunk is read when it is reached. */
  public Iterable<Chunk<T>> all(int[] numbers) {
    return () -> chunks(numbers, chunkSize(), cache.capacityBytes() / 2);
  }

  /** The same, for parts that won't be wanted again: they are not added to the cache. */
  public Iterable<Chunk<T>> once(int[] numbers) {
    return () -> chunks(numbers, chunkSize(), 0);
  }

  /** The same, for a walk that may stop early: chunks start with one part, and double. */
  public Iterable<Chunk<T>> oneByOne(int[] numbers) {
    return () -> chunks(numbers, 1, cache.capacityBytes() / 2);
  }

  private int chunkSize() {
    return (int) Math.max(1, CHUNK_BYTES / partBytes);
  }

  private Iterator<Chunk<T>> chunks(int[] numbers, int firstSize, long mostCachedBytes) {
    // A pass that would flush the cache goes around it.
    boolean fitsCache = numbers.length * partBytes <= mostCachedBytes;
    return new Iterator<>() {
      private int done;
      private int size = firstSize;

      @Override
      public boolean hasNext() {
        return done < numbers.length;
      }

      @Override
      public Chunk<T> next() {
        int[] chunk = Arrays.copyOfRange(numbers, done, Math.min(numbers.length, done + size));
        boolean keep = fitsCache || size < chunkSize();
        done += chunk.length;
        size = Math.min(2 * size, chunkSize());
        return new Chunk<>(chunk, load(chunk, keep ? cache::put : (key, part) -> {}));
      }
    };
  }

  private List<T> load(int[] numbers, BiConsumer<PartKey<T>, T> keep) {
    Map<Integer, T> parts = new HashMap<>(2 * numbers.length);
    if (missing(numbers, parts).length > 0) {
      // Tasks on one executor often want the same parts; the second finds them cached.
      cache.exclusively(file, () -> read(missing(numbers, parts), parts, keep));
    }
    return Arrays.stream(numbers).mapToObj(number -> requireNonNull(parts.get(number))).toList();
  }

  /** Adds what the cache has to {@code parts}, and returns the other numbers, ascending. */
  private int[] missing(int[] numbers, Map<Integer, T> parts) {
    IntStream.Builder missing = IntStream.builder();
    for (int number : numbers) {
      if (parts.computeIfAbsent(number, any -> cache.find(new PartKey<T>(file, number), metrics))
          == null) {
        missing.add(number);
      }
    }
    return missing.build().sorted().toArray();
  }

  private Map<Integer, T> read(
      int[] numbers, Map<Integer, T> parts, BiConsumer<PartKey<T>, T> keep) {
    if (numbers.length > 0) {
      metrics.add(Counter.CACHE_MISSES, numbers.length);
      var next = Arrays.stream(numbers).iterator();
      Consumer<T> sink =
          part -> {
            int number = next.nextInt();
            parts.put(number, part);
            keep.accept(new PartKey<>(file, number), part);
          };
      int perRead =
          file.knownSize().isPresent()
              ? (int) Math.max(1, LOCAL_READ_BYTES / partBytes)
              : numbers.length;
      for (int from = 0; from < numbers.length; from += perRead) {
        reader.read(
            Arrays.copyOfRange(numbers, from, Math.min(numbers.length, from + perRead)), sink);
      }
    }
    return parts;
  }

  /** The file's rows for ascending parts of {@code rowsEach} rows, with neighbours joined. */
  static List<IndexFile.Rows> rows(int[] numbers, int rowsEach, int fileRows) {
    List<IndexFile.Rows> ranges = new ArrayList<>();
    int first = 0;
    for (int i = 0; i < numbers.length; i++) {
      if (i + 1 == numbers.length || numbers[i + 1] != numbers[i] + 1) {
        long end = Math.min(fileRows, (numbers[i] + 1L) * rowsEach);
        ranges.add(new IndexFile.Rows(numbers[first] * rowsEach, (int) end));
        first = i + 1;
      }
    }
    return ranges;
  }
}
