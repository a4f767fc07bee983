package io.lanceidx.core.mask;

import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** A condition, bound to a list of fragments. A fragment's slot is its position in that list. */
public interface RowSelection {
  /** The candidates that meet the condition. They are live rows of the fragment at {@code slot}. */
  ImmutableRoaringBitmap among(int slot, ImmutableRoaringBitmap candidates);

  /** How many rows {@link #among} would return. */
  default long countAmong(int slot, ImmutableRoaringBitmap candidates) {
    return among(slot, candidates).getLongCardinality();
  }

  /**
   * About how many of the candidates meet the condition, if that is known without testing them. The
   * selections that can't tell are also those that cost the most for each row.
   */
  default OptionalLong estimatedMatches(int slot, ImmutableRoaringBitmap candidates) {
    return OptionalLong.empty();
  }

  /**
   * A guess at the share of rows that meet it. It orders the selections that have to test each row.
   */
  default double likelyShare() {
    return 1;
  }

  static RowSelection inside(IntFunction<ImmutableRoaringBitmap> rows) {
    return new RowSelection() {
      @Override
      public OptionalLong estimatedMatches(int slot, ImmutableRoaringBitmap candidates) {
        return OptionalLong.of(rows.apply(slot).getLongCardinality());
      }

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
      public OptionalLong estimatedMatches(int slot, ImmutableRoaringBitmap candidates) {
        return OptionalLong.of(
            candidates.getLongCardinality() - rows.apply(slot).getLongCardinality());
      }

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

  static RowSelection allOf(List<RowSelection> parts) {
    return new AllOf(parts);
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
