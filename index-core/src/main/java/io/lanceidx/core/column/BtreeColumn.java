package io.lanceidx.core.column;

import io.lanceidx.core.index.BtreeIndex;
import io.lanceidx.core.index.BtreePage;
import io.lanceidx.core.index.PageSummary;
import io.lanceidx.core.index.Parts;
import io.lanceidx.core.query.Bounds;
import io.lanceidx.core.query.Detail;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.rows.IndexedFragments;
import io.lanceidx.core.rows.Masks;
import io.lanceidx.core.rows.RowLocator;
import io.lanceidx.core.rows.Selection;
import io.lanceidx.core.value.Value;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** A column served by a btree. A filter reads only the pages whose bounds it may hold in. */
final class BtreeColumn extends IndexColumn {
  private final BtreeIndex index;

  BtreeColumn(BtreeIndex index, IndexedFragments on) {
    super(on);
    this.index = index;
  }

  @Override
  public Selection rowsWhere(Probe probe) {
    if (probe.filter().mayThrow()) {
      return byOrdinals(probe);
    }
    BtreeIndex.Search search = index.search(probe);
    long[][] words = on.emptyWords();
    LongConsumer mark = on.marking(words);
    forEachKey(
        search.pages(),
        (page, key) -> {
          if (probe.accepts(page.keys().get(key)) != search.forOthers()) {
            page.forEachId(key, mark);
          }
        });
    IntFunction<ImmutableRoaringBitmap> rows = on.keep(words);
    return search.forOthers() ? Selection.outside(rows) : Selection.inside(rows);
  }

  @Override
  public Cells values(Masks rows, Detail detail) {
    return switch (detail) {
      case LEAST -> first(rows, ASCENDING, Bounds::least);
      case GREATEST -> first(rows, ASCENDING.reversed(), Bounds::greatest);
      case PRESENCE, COUNTS -> super.values(rows, detail);
    };
  }

  /** Walks the pages from one end, until none can hold a value before the best that a row holds. */
  private Cells first(Masks rows, Comparator<Value> order, Function<Bounds, Value> nearEnd) {
    List<PageSummary> pages = index.summaries();
    IntFunction<Value> start = page -> pages.get(page).bounds().map(nearEnd).orElse(Value.ofNull());
    Comparator<Value> unknownFirst =
        (left, right) ->
            left.isNull() || right.isNull()
                ? Boolean.compare(right.isNull(), left.isNull())
                : order.compare(left, right);
    int[] walk =
        IntStream.range(0, pages.size())
            .filter(page -> pages.get(page).hasValues())
            .boxed()
            .sorted(Comparator.comparing(start::apply, unknownFirst))
            .mapToInt(Integer::intValue)
            .toArray();
    Value best = Value.ofNull();
    Iterator<Parts.Chunk<BtreePage>> chunks = index.pages().oneByOne(walk).iterator();
    for (int done = 0;
        done < walk.length
            && (best.isNull() || unknownFirst.compare(start.apply(walk[done]), best) < 0); ) {
      on.context().checkCancelled().run();
      for (BtreePage page : chunks.next().parts()) {
        for (int key = 0; key < page.keys().size(); key++) {
          Value value = page.keys().get(key);
          if (!value.isNull()
              && (best.isNull() || order.compare(value, best) < 0)
              && meets(page, key, rows)) {
            best = value;
          }
        }
        done++;
      }
    }
    return DenseCells.ofExtreme(best);
  }

  private boolean meets(BtreePage page, int key, Masks rows) {
    boolean[] met = {false};
    RowLocator.RowSink test = (slot, offset) -> met[0] = met[0] || rows.get(slot).contains(offset);
    page.forEachId(key, id -> on.locator().locate(id, test));
    return met[0];
  }

  @Override
  DecodedIndex decode() {
    Decoder decoded = new Decoder(on.fragments(), 0);
    RowLocator locator = on.locator();
    LongConsumer add = id -> locator.locate(id, decoded);
    forEachKey(
        IntStream.range(0, index.summaries().size()).toArray(),
        (page, key) -> {
          decoded.startKey(page.keys().get(key));
          page.forEachId(key, add);
        });
    return decoded.build();
  }

  private void forEachKey(int[] pages, ObjIntConsumer<BtreePage> visitor) {
    on.forEach(
        index.pages().all(pages),
        chunk -> {
          for (BtreePage page : chunk.parts()) {
            for (int key = 0; key < page.keys().size(); key++) {
              visitor.accept(page, key);
            }
          }
        });
  }
}
