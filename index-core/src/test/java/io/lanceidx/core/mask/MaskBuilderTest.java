package io.lanceidx.core.mask;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

class MaskBuilderTest {
  @ParameterizedTest
  @ValueSource(doubles = {0, 0.001, 0.062, 0.0625, 0.5, 1})
  void buildsTheMaskThatRoaringDoes(double share) {
    Random random = new Random(1);
    int[] all =
        IntStream.range(0, 300_000)
            .filter(row -> row >>> 16 != 2 && random.nextDouble() < share)
            .toArray();
    MaskBuilder mask = new MaskBuilder();
    for (int from = 0, to; from < all.length; from = to) {
      to = Math.min(all.length, from + random.nextInt(5000));
      mask.add(Arrays.copyOfRange(all, from, to + 3), to - from);
    }
    assertThat(mask.build().equals(MutableRoaringBitmap.bitmapOf(all))).isTrue();
  }
}
