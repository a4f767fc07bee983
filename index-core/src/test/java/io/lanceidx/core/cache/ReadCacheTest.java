package io.lanceidx.core.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReadCacheTest {
  private record Sized(int number, long bytes) implements ReadCache.Key<String> {
    @Override
    public long heapBytes(String value) {
      return bytes;
    }
  }

  private final ReadCache cache = new ReadCache(10 << 20);

  @Test
  void keepsNewEntriesInPlaceOfOldOnesThatWereUsedOften() {
    for (int round = 0; round < 20; round++) {
      IntStream.range(0, 100).forEach(this::use);
    }
    IntStream.range(100, 150).forEach(this::use);

    assertThat(IntStream.range(100, 150)).allMatch(this::isCached);
    assertThat(IntStream.range(0, 100).filter(this::isCached).count()).isBetween(50L, 55L);
  }

  @Test
  void keepsAVerdictThroughAPassOverALargeIndex() {
    ReadCache.Key<String> verdict =
        new ReadCache.Key<>() {
          @Override
          public long heapBytes(String value) {
            return 100;
          }

          @Override
          public boolean isDear() {
            return true;
          }
        };
    cache.put(verdict, "sound");
    IntStream.range(0, 300).forEach(this::use);

    assertThat(cache.find(verdict, new ReadMetrics())).isEqualTo("sound");
  }

  @Test
  void dropsNothingForAnEntryThatCannotFit() {
    use(1);
    cache.put(new Sized(2, 11 << 20), "huge");

    assertThat(isCached(1)).isTrue();
  }

  private void use(int number) {
    cache.get(new Sized(number, 100_000), new ReadMetrics(), () -> "value");
  }

  private boolean isCached(int number) {
    return cache.find(new Sized(number, 100_000), new ReadMetrics()) != null;
  }
}
