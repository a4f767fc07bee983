package io.lanceidx.core.rows;

import java.util.List;
import java.util.function.IntFunction;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** A condition, bound to some fragments. */
public interface Selection {
  /** Those of the candidates, live rows of the fragment in that slot, that meet the condition. */
  ImmutableRoaringBitmap among(int slot, ImmutableRoaringBitmap candidates);

  static Selection inside(IntFunction<ImmutableRoaringBitmap> rows) {
    return (slot, candidates) -> ImmutableRoaringBitmap.and(candidates, rows.apply(slot));
  }

  static Selection outside(IntFunction<ImmutableRoaringBitmap> rows) {
    return (slot, candidates) -> ImmutableRoaringBitmap.andNot(candidates, rows.apply(slot));
  }

  /** Each part sees only the rows that those before it kept. */
  static Selection allOf(List<Selection> parts) {
    return (slot, candidates) -> {
      ImmutableRoaringBitmap kept = candidates;
      for (int i = 0; i < parts.size() && !kept.isEmpty(); i++) {
        kept = parts.get(i).among(slot, kept);
      }
      return kept;
    };
  }

  /** Each part sees only the rows that those before it did not pick. */
  static Selection anyOf(List<Selection> parts) {
    return (slot, candidates) -> {
      ImmutableRoaringBitmap rest = candidates;
      for (int i = 0; i < parts.size() && !rest.isEmpty(); i++) {
        rest = ImmutableRoaringBitmap.andNot(rest, parts.get(i).among(slot, rest));
      }
      return ImmutableRoaringBitmap.andNot(candidates, rest);
    };
  }
}
