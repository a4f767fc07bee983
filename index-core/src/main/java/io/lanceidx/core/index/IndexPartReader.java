package io.lanceidx.core.index;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.format.IndexPart;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.io.SideBySide;
import io.lanceidx.core.storage.LanceFile;
import io.lanceidx.core.table.TableLocation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Reads the numbered parts of one file through the cache, a bounded number of bytes at a time. The
 * bound is on the parts' real size on the heap. An estimate only decides how many to ask for.
 */
public final class IndexPartReader<T extends IndexPart> {

  private static final long PART_OVERHEAD_BYTES = 256;

  /** Reads the given parts, which ascend, and hands them over until the sink returns false. */
  interface Reader<T> {
    void read(int[] parts, Predicate<T> sink);
  }

  private record PartKey<T extends IndexPart>(FileIdentity file, int part)
      implements ReadCache.Key<T> {
    @Override
    public long heapBytes(T value) {
      return value.heapBytes();
    }
  }

  /** Some parts, by their numbers. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Chunk<T>(int[] numbers, List<T> parts) {}

  private final FileIdentity file;
  private final long readBytes;
  private final ReadCache cache;
  private final ReadMetrics metrics;
  private final Reader<T> reader;

  /** The estimate at first, and the average of the last chunk once that has proved larger. */
  private long partBytes;

  IndexPartReader(
      TableLocation table,
      FileIdentity file,
      long averagePartBytes,
      ReadCache cache,
      ReadMetrics metrics,
      Reader<T> reader) {
    this.file = file;
    this.readBytes =
        table.store() == TableLocation.Store.LOCAL
            ? MemoryBudget.LOCAL_READ_BYTES
            : MemoryBudget.CHUNK_BYTES;
    this.partBytes = averagePartBytes + PART_OVERHEAD_BYTES;
    this.cache = cache;
    this.metrics = metrics;
    this.reader = reader;
  }

  /** The parts in the given order. A chunk is read when it is reached. */
  public Iterable<Chunk<T>> all(int[] numbers) {
    return () -> new Chunks(numbers, chunkSize(), MemoryBudget.of(cache));
  }

  /** The same, for parts that won't be wanted again: they are not added to the cache. */
  public Iterable<Chunk<T>> once(int[] numbers) {
    return () -> new Chunks(numbers, chunkSize(), new MemoryBudget(0, 0));
  }

  /** The same, for a walk that may stop early: chunks start with one part, and double. */
  public Iterable<Chunk<T>> oneByOne(int[] numbers) {
    return () -> new Chunks(numbers, 1, MemoryBudget.of(cache));
  }

  private int chunkSize() {
    return (int) Math.max(1, MemoryBudget.CHUNK_BYTES / partBytes);
  }

  private final class Chunks implements Iterator<Chunk<T>> {
    private final int[] numbers;
    private final MemoryBudget room;
    private final Map<Integer, T> loaded = new HashMap<>();

    private int done;
    private int size;

    Chunks(int[] numbers, int firstSize, MemoryBudget room) {
      this.numbers = numbers;
      this.size = firstSize;
      this.room = room;
    }

    @Override
    public boolean hasNext() {
      return done < numbers.length;
    }

    @Override
    public Chunk<T> next() {
      List<T> parts = new ArrayList<>();
      // A read goes in file order, and may fill up before it reaches the part that is wanted first.
      for (int wanted = Math.min(size, numbers.length - done);
          parts.isEmpty();
          wanted = Math.max(1, wanted / 2)) {
        load(Arrays.copyOfRange(numbers, done, done + wanted));
        while (parts.size() < wanted && loaded.containsKey(numbers[done + parts.size()])) {
          parts.add(loaded.get(numbers[done + parts.size()]));
        }
        loaded.clear();
      }
      size = Math.min(2 * parts.size(), chunkSize());
      done += parts.size();
      return new Chunk<>(Arrays.copyOfRange(numbers, done - parts.size(), done), parts);
    }

    private void load(int[] wanted) {
      if (missing(wanted).length > 0) {
        // Tasks on one executor often want the same parts; the second finds them cached.
        cache.exclusively(file, () -> read(missing(wanted)));
      }
    }

    /** Takes what the cache has, and returns the other numbers, ascending. */
    private int[] missing(int[] wanted) {
      IntStream.Builder missing = IntStream.builder();
      for (int number : wanted) {
        if (loaded.computeIfAbsent(number, any -> cache.find(new PartKey<T>(file, number), metrics))
            == null) {
          missing.add(number);
        }
      }
      return missing.build().sorted().toArray();
    }

    /**
     * Reads the parts, or as many as fit in twice the bytes that were expected. Returns how many.
     */
    private int read(int[] missing) {
      boolean halves = missing.length > 1 && missing.length * partBytes > readBytes;
      int middle = missing.length / 2;
      List<Map<Integer, T>> read =
          halves
              ? SideBySide.of(
                  () -> readUpTo(MemoryBudget.CHUNK_BYTES, Arrays.copyOfRange(missing, 0, middle)),
                  () ->
                      readUpTo(
                          MemoryBudget.CHUNK_BYTES,
                          Arrays.copyOfRange(missing, middle, missing.length)))
              : List.of(readUpTo(2 * MemoryBudget.CHUNK_BYTES, missing));
      LongSummaryStatistics sizes = new LongSummaryStatistics();
      // A read so large that it would flush the cache is not cached. The small first chunks of a
      // walk that may stop early are judged by their own size.
      boolean caches =
          room.mayCache((double) (size < chunkSize() ? size : numbers.length) * (double) partBytes);
      for (Map<Integer, T> parts : read) {
        loaded.putAll(parts);
        parts.forEach(
            (number, part) -> {
              sizes.accept(part.heapBytes());
              if (caches) {
                cache.put(new PartKey<>(file, number), part);
              }
            });
      }
      metrics.add(Counter.CACHE_MISSES, sizes.getCount());
      if (sizes.getCount() < missing.length) {
        partBytes = Math.max(partBytes, (long) sizes.getAverage());
      }
      return (int) sizes.getCount();
    }

    /** The first parts, up to the one that brings them to this many bytes. */
    private Map<Integer, T> readUpTo(long mostBytes, int[] wanted) {
      Map<Integer, T> parts = new LinkedHashMap<>();
      long[] bytes = {0};
      while (parts.size() < wanted.length && bytes[0] < mostBytes) {
        int end = (int) Math.min(wanted.length, parts.size() + Math.max(1, readBytes / partBytes));
        reader.read(
            Arrays.copyOfRange(wanted, parts.size(), end),
            part -> {
              parts.put(wanted[parts.size()], part);
              bytes[0] += part.heapBytes();
              return bytes[0] < mostBytes;
            });
      }
      return parts;
    }
  }

  /** The file's rows for ascending parts of {@code rowsEach} rows, with neighbours joined. */
  static List<LanceFile.Rows> rows(int[] numbers, int rowsEach, int fileRows) {
    List<LanceFile.Rows> ranges = new ArrayList<>();
    int first = 0;
    for (int i = 0; i < numbers.length; i++) {
      if (i + 1 == numbers.length || numbers[i + 1] != numbers[i] + 1) {
        long end = Math.min(fileRows, (numbers[i] + 1L) * rowsEach);
        ranges.add(new LanceFile.Rows(numbers[first] * rowsEach, (int) end));
        first = i + 1;
      }
    }
    return ranges;
  }
}
