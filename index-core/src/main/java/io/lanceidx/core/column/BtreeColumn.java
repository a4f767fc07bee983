package io.lanceidx.core.column;

import io.lanceidx.core.cost.Kernel;
import io.lanceidx.core.decoded.DecodedIndex;
import io.lanceidx.core.decoded.IndexDecoder;
import io.lanceidx.core.index.BtreeIndex;
import io.lanceidx.core.index.BtreePage;
import io.lanceidx.core.index.IndexPartReader;
import io.lanceidx.core.index.PageSummary;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.mask.RowSelection;
import io.lanceidx.core.query.Bounds;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.query.SortKey;
import io.lanceidx.core.rowid.RowLocator;
import io.lanceidx.core.segment.OpenSegment;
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

/** A column served by a btree. A filter reads only the pages whose range of values may match. */
final class BtreeColumn extends IndexColumn {
  private final BtreeIndex index;

  BtreeColumn(BtreeIndex index, OpenSegment segment, Kernel kernel) {
    super(segment, kernel);
    this.index = index;
  }

  @Override
  public RowSelection rowsWhere(Probe probe) {
    if (probe.filter().mayThrow()) {
      return byOrdinals(probe, 1);
    }
    BtreeIndex.Search search = index.search(probe);
    long[][] words = segment.emptyWords();
    LongConsumer mark = segment.marking(words);
    forEachKey(
        search.pages(),
        (page, key) -> {
          if (probe.accepts(page.keys().get(key)) != search.forOthers()) {
            page.forEachId(key, mark);
          }
        });
    IntFunction<ImmutableRoaringBitmap> rows = segment.keep(words);
    return search.forOthers() ? RowSelection.outside(rows) : RowSelection.inside(rows);
  }

  /** Takes pages from one end, until none that is left can change the result. */
  @Override
  public Value nth(FragmentMasks rows, SortKey.Direction direction, int n) {

    Function<Bounds, Value> nearEnd =
        direction == SortKey.Direction.ASC ? Bounds::least : Bounds::greatest;
    List<PageSummary> pages = index.summaries();
    IntFunction<Value> start = page -> pages.get(page).bounds().map(nearEnd).orElse(Value.ofNull());
    Comparator<Value> unknownFirst = Value.nullFirst(direction.order());
    int[] walk =
        IntStream.range(0, pages.size())
            .filter(page -> pages.get(page).hasValues())
            .boxed()
            .sorted(Comparator.comparing(start::apply, unknownFirst))
            .mapToInt(Integer::intValue)
            .toArray();
    LeadingValues leaders = new LeadingValues(direction, n);
    Iterator<IndexPartReader.Chunk<BtreePage>> chunks = index.pages().oneByOne(walk).iterator();
    for (int done = 0;
        done < walk.length
            && (start.apply(walk[done]).isNull() || leaders.wants(start.apply(walk[done]))); ) {
      segment.context().checkCancelled().run();
      for (BtreePage page : chunks.next().parts()) {
        int size = page.keys().size();
        for (int i = 0; i < size; i++) {
          int key = direction == SortKey.Direction.ASC ? i : size - 1 - i;
          Value value = page.keys().get(key);
          if (leaders.wants(value)) {
            leaders.add(value, segment.countUpTo(n, visitor -> page.forEachId(key, visitor), rows));
          }
        }
        done++;
      }
    }
    return leaders.nth();
  }

  @Override
  DecodedIndex decode() {
    IndexDecoder decoded = new IndexDecoder(segment.fragments(), 0, segment.context().memory());
    RowLocator locator = segment.locator();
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
    segment.forEach(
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
