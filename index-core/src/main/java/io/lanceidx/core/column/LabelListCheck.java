package io.lanceidx.core.column;

import io.lanceidx.core.format.Posting;
import io.lanceidx.core.format.PostingCursor;
import io.lanceidx.core.index.BitmapIndex;
import io.lanceidx.core.rows.LiveRows;
import io.lanceidx.core.rows.ReadContext;
import io.lanceidx.core.rows.RowLocator;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.value.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Compares a label list with the stored lists. Each label gets a random 64-bit tag, and a row's
 * tags are summed once from the postings and once from its list, which takes 8 bytes a row.
 */
public final class LabelListCheck {
  private final IndexedFragments on;
  private final Map<Value, Long> tags = new HashMap<>();
  private final SplittableRandom random = new SplittableRandom(0);
  private final long[][] listed;

  /** Reads the whole index. */
  public LabelListCheck(IndexBinding binding, List<Fragment> fragments, ReadContext context) {
    BitmapIndex index = (BitmapIndex) context.open(binding);
    this.on = new IndexedFragments(binding, index, fragments, context);
    this.listed = fragments.stream().map(f -> new long[f.physicalRows()]).toArray(long[][]::new);
    List<Value> keys = index.keys();
    PostingCursor cursor = new PostingCursor();
    on.forEach(
        index.postings().all(IntStream.range(0, keys.size()).toArray()),
        chunk -> {
          for (int i = 0; i < chunk.numbers().length; i++) {
            add(cursor, chunk.parts().get(i), tagOf(keys.get(chunk.numbers()[i])));
          }
        });
  }

  /** For one fragment, how many live rows the index does not list under exactly their labels. */
  public long countWrongRows(int slot, StoredColumn stored) {
    long[] wrong = {0};
    stored.forEachRow(
        slot,
        LiveRows.of(on.fragments().get(slot), on.context()),
        (value, offset) -> {
          long sum = 0;
          if (value instanceof Value.Nested list) {
            for (Value label : new HashSet<>(list.elements())) {
              sum += tagOf(label);
            }
          }
          if (sum != listed[slot][offset]) {
            wrong[0]++;
          }
        });
    return wrong[0];
  }

  private void add(PostingCursor cursor, Posting posting, long tag) {
    if (!on.holdsAddresses()) {
      RowLocator.RowSink add = (slot, offset) -> listed[slot][offset] += tag;
      cursor.forEachId(posting, id -> on.locator().locate(id, add));
      return;
    }
    for (int slot = 0; slot < listed.length; slot++) {
      long[] sums = listed[slot];
      cursor.forEachOffset(posting, on.fragments().get(slot), offset -> sums[offset] += tag);
    }
  }

  /** Writers differ on whether NULL is a label, and no query asks for it. */
  private long tagOf(Value label) {
    return label.isNull() ? 0 : tags.computeIfAbsent(label, first -> random.nextLong());
  }
}
