package io.lanceidx.core.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.table.Deletions;
import io.lanceidx.core.table.Fragment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** The posting parser and its kernels, against RoaringBitmap. */
@PropertyDefaults(tries = 200, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
@Tag("slow")
class PostingFuzzTest {
  private static final int MOST_ROWS = 6 << 16;

  private final PostingCursor cursor = new PostingCursor();

  @Property(seed = "1")
  void kernelsAgreeWithRoaringBitmap(@ForAll long seed) {
    Random random = new Random(seed);
    // The posting may reach beyond the fragment's words, which the kernels must ignore.
    Fragment fragment = fragment(3, 64 * (1 + random.nextInt(MOST_ROWS / 64)));
    RoaringBitmap first = Fuzz.bitmap(random, MOST_ROWS);
    RoaringBitmap listed = Fuzz.bitmap(random, MOST_ROWS);
    Posting posting = cursor.parse(posting(Fuzz.bytesOf(first), Fuzz.bytesOf(listed)));

    assertThat(posting.offsetsIn(fragment).toRoaringBitmap()).isEqualTo(listed);
    assertThat(posting.touches(fragment(1, 10))).isFalse();
    checkKernels(posting, fragment, listed, Fuzz.bitmap(random, fragment.physicalRows()));
    LongStream.Builder ids = LongStream.builder();
    cursor.forEachId(posting, ids);
    long[] expected =
        LongStream.concat(
                first.stream().asLongStream(), listed.stream().mapToLong(low -> (3L << 32) | low))
            .toArray();
    assertThat(Arrays.mismatch(ids.build().toArray(), expected)).isNegative();
  }

  @Example
  void anEntryOfNoBytesIsTheWholeFragment() {
    Fragment fragment = fragment(0, 70_000);
    checkKernels(
        cursor.parse(posting(new byte[0])),
        fragment,
        RoaringBitmap.bitmapOfRange(0, 70_000),
        RoaringBitmap.bitmapOf(5, 69_999));
  }

  @Property(seed = "2", tries = 100)
  void damageIsRefusedOrStillAPosting(@ForAll long seed) {
    Random random = new Random(seed);
    Fragment fragment = fragment(0, 100_032);
    RoaringBitmap mask = Fuzz.bitmap(random, fragment.physicalRows());
    byte[] sound =
        posting(
            Fuzz.bytesOf(Fuzz.bitmap(random, MOST_ROWS)), Fuzz.bytesOf(Fuzz.bitmap(random, 99)));
    Fuzz.survivesDamage(
        random,
        sound,
        bytes -> {
          Posting posting = cursor.parse(bytes);
          checkKernels(posting, fragment, posting.offsetsIn(fragment).toRoaringBitmap(), mask);
        });
  }

  private void checkKernels(
      Posting posting, Fragment fragment, RoaringBitmap listed, RoaringBitmap mask) {
    RoaringBitmap both = RoaringBitmap.and(listed, mask);
    long[] either = words(RoaringBitmap.or(listed, mask), fragment);
    assertThat(cursor.countIn(posting, fragment, words(mask, fragment)))
        .isEqualTo(both.getCardinality());
    assertThat(cursor.meets(posting, fragment, words(mask, fragment))).isEqualTo(!both.isEmpty());

    long[] added = words(mask, fragment);
    cursor.addTo(posting, fragment, added);
    assertThat(added).isEqualTo(either);

    long[] seen = words(mask, fragment);
    long[] twice = new long[seen.length];
    cursor.mark(posting, fragment, seen, twice);
    assertThat(seen).isEqualTo(either);
    assertThat(twice).isEqualTo(words(both, fragment));

    IntIterator expected = listed.getIntIterator();
    int[] wrong = {0};
    cursor.forEachBatch(
        posting,
        fragment,
        (offsets, count) ->
            Arrays.stream(offsets, 0, count)
                .forEach(offset -> wrong[0] += offset == expected.next() ? 0 : 1));
    assertThat(wrong[0]).isZero();
    assertThat(expected.hasNext()).isFalse();
  }

  private static long[] words(RoaringBitmap rows, Fragment fragment) {
    long[] words = new long[(fragment.physicalRows() + 63) / 64];
    RoaringBitmap.and(rows, RoaringBitmap.bitmapOfRange(0, 64L * words.length))
        .forEach((int row) -> words[row / 64] |= 1L << row);
    return words;
  }

  /** With entries for the fragments 0, 3, 6 and so on. */
  private static byte[] posting(byte[]... bitmaps) {
    int size = 4 + Arrays.stream(bitmaps).mapToInt(bitmap -> 8 + bitmap.length).sum();
    ByteBuffer bytes = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    bytes.putInt(bitmaps.length);
    for (int entry = 0; entry < bitmaps.length; entry++) {
      bytes.putInt(3 * entry).putInt(bitmaps[entry].length).put(bitmaps[entry]);
    }
    return bytes.array();
  }

  private static Fragment fragment(int id, int rows) {
    return new Fragment(id, rows, rows, List.of(), false, Deletions.NONE);
  }
}
