package io.lanceidx.core.mask;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Each part sees only the rows that those before it kept. Those that know how many they keep go
 * first, the most selective leading. The others follow by their likely share. One that may throw
 * guesses none, and so still comes last.
 */
final class AllOf implements RowSelection {
  private final List<WordSelection> byWords = new ArrayList<>();
  private final List<RowSelection> others = new ArrayList<>();
  private boolean ordered;

  AllOf(List<RowSelection> parts) {
    for (RowSelection part : parts) {
      if (part instanceof WordSelection words) {
        byWords.add(words);
      } else {
        others.add(part);
      }
    }
  }

  @Override
  public ImmutableRoaringBitmap among(int slot, ImmutableRoaringBitmap candidates) {
    return afterOthers(others.size(), slot, candidates);
  }

  @Override
  public long countAmong(int slot, ImmutableRoaringBitmap candidates) {
    if (others.isEmpty()) {
      return BitWords.count(afterWords(slot, candidates));
    }
    ImmutableRoaringBitmap kept = afterOthers(others.size() - 1, slot, candidates);
    return kept.isEmpty() ? 0 : others.get(others.size() - 1).countAmong(slot, kept);
  }

  /** The result is good until any selection on the same index runs. */
  private long[] afterWords(int slot, ImmutableRoaringBitmap candidates) {
    order(slot, candidates);
    WordScratch scratch = byWords.get(0).scratch().fitting(byWords.get(0).fragment(slot));
    long[] rows = scratch.rows;
    BitWords.fill(rows, candidates);
    for (int part = 0; part < byWords.size() && (part == 0 || !BitWords.isEmpty(rows)); part++) {
      byWords.get(part).narrow(slot, rows, scratch.spare);
    }
    return rows;
  }

  private ImmutableRoaringBitmap afterOthers(
      int count, int slot, ImmutableRoaringBitmap candidates) {
    order(slot, candidates);
    ImmutableRoaringBitmap kept =
        byWords.isEmpty() ? candidates : BitWords.toBitmap(afterWords(slot, candidates));
    for (int part = 0; part < count && !kept.isEmpty(); part++) {
      kept = others.get(part).among(slot, kept);
    }
    return kept;
  }

  private void order(int slot, ImmutableRoaringBitmap candidates) {
    if (!ordered) {
      Comparator<RowSelection> order =
          Comparator.<RowSelection>comparingLong(
                  part -> part.estimatedMatches(slot, candidates).orElse(Long.MAX_VALUE))
              .thenComparingDouble(RowSelection::likelyShare);
      byWords.sort(order);
      others.sort(order);
      ordered = true;
    }
  }
}
