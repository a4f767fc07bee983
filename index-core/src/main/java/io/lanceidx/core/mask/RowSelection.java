package io.lanceidx.core.mask;

import java.util.List;
import java.util.function.IntFunction;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** A condition, bound to some fragments. */
public interface RowSelection {
  /** Those of the candidates, live rows of the fragment in that slot, that meet the condition. */
  ImmutableRoaringBitmap among(int slot, ImmutableRoaringBitmap candidates);

  /** How many they are. */
  default long countAmong(int slot, ImmutableRoaringBitmap candidates) {
    return among(slot, candidates).getLongCardinality();
  }

  static RowSelection inside(IntFunction<ImmutableRoaringBitmap> rows) {
    return new RowSelection() {
      @Override
      public ImmutableRoaringBitmap among(int slot, ImmutableRoaringBitmap candidates) {
        return ImmutableRoaringBitmap.and(candidates, rows.apply(slot));
      }

      @Override
      public long countAmong(int slot, ImmutableRoaringBitmap candidates) {
        return ImmutableRoaringBitmap.andCardinality(candidates, rows.apply(slot));
      }
    };
  }

  static RowSelection outside(IntFunction<ImmutableRoaringBitmap> rows) {
    return new RowSelection() {
      @Override
      public ImmutableRoaringBitmap among(int slot, ImmutableRoaringBitmap candidates) {
        return ImmutableRoaringBitmap.andNot(candidates, rows.apply(slot));
      }

      @Override
      public long countAmong(int slot, ImmutableRoaringBitmap candidates) {
        return candidates.getLongCardinality() - inside(rows).countAmong(slot, candidates);
      }
    };
  }

  /** Each part sees only the rows that those before it kept. */
  static RowSelection allOf(List<RowSelection> parts) {
    return new RowSelection() {
      @Override
      public ImmutableRoaringBitmap among(int slot, ImmutableRoaringBitmap candidates) {
        ImmutableRoaringBitmap kept = candidates;
        for (int i = 0; i < parts.size() && !kept.isEmpty(); i++) {
          kept = parts.get(i).among(slot, kept);
        }
        return kept;
      }

      @Override
      public long countAmong(int slot, ImmutableRoaringBitmap candidates) {
        int last = parts.size() - 1;
        ImmutableRoaringBitmap kept = allOf(parts.subList(0, last)).among(slot, candidates);
        return kept.isEmpty() ? 0 : parts.get(last).countAmong(slot, kept);
      }
    };
  }

  /** Each part sees only the rows that those before it did not pick. */
  static RowSelection anyOf(List<RowSelection> parts) {
    return (slot, candidates) -> {
      ImmutableRoaringBitmap rest = candidates;
      for (int i = 0; i < parts.size() && !rest.isEmpty(); i++) {
        rest = ImmutableRoaringBitmap.andNot(rest, parts.get(i).among(slot, rest));
      }
      return ImmutableRoaringBitmap.andNot(candidates, rest);
    };
  }
}
