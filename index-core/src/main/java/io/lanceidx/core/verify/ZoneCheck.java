package io.lanceidx.core.verify;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.index.ZoneMap;
import io.lanceidx.core.mask.LiveRows;
import io.lanceidx.core.rows.StoredRows;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.task.ReadContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.UUID;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Compares a zone map with the stored column. */
public final class ZoneCheck {
  private ZoneCheck() {}

  /** A row is wrong if its zone leaves no room for its value. */
  public static Map<Fragment, Verdict> verdicts(
      UUID segment, Column column, List<Fragment> fragments, ReadContext context) {
    ZoneMap zones = ZoneMap.open(context.engine(), context.table().location(), segment, column);
    StoredRows stored = new StoredRows(context, List.of(column), OptionalInt.empty());
    Map<Fragment, Verdict> verdicts = new HashMap<>();
    for (Fragment fragment : fragments) {
      ImmutableRoaringBitmap live = LiveRows.of(fragment, context);
      RoaringBitmap wrong = new RoaringBitmap();
      zones
          .byFirstOffset(fragment)
          .ifPresent(
              summaries ->
                  stored.forEachValue(
                      fragment,
                      live,
                      (value, offset) -> {
                        if (!requireNonNull(summaries.floorEntry(offset))
                            .getValue()
                            .admits(value)) {
                          wrong.add(offset);
                        }
                      }));
      verdicts.put(fragment, Verdict.of(fragment, live, wrong));
    }
    return verdicts;
  }
}
