package io.lanceidx.dev.corpus;

import java.io.Serializable;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A column's value as a pure function of the row's id, so that all writers write the same rows. */
sealed interface Values extends Serializable {
  ValueType type();

  @Nullable Object at(long id);

  /** The id itself. */
  record Id() implements Values {
    @Override
    public ValueType type() {
      return ValueType.LONG;
    }

    @Override
    public Object at(long id) {
      return id;
    }
  }

  /** Integers from 0 up to, but without, {@code count}, all equally likely. */
  record Uniform(long seed, int count) implements Values {
    @Override
    public ValueType type() {
      return ValueType.INT;
    }

    @Override
    public Object at(long id) {
      return (int) (draw(seed, id) * count);
    }
  }

  /** Strings, each as likely as its share. The shares add up to 1. */
  record Weighted(long seed, List<String> names, List<Double> shares) implements Values {
    /** The n-th name is 1/n as likely as the first. */
    static Weighted zipf(long seed, List<String> names) {
      double total = IntStream.rangeClosed(1, names.size()).mapToDouble(rank -> 1.0 / rank).sum();
      return new Weighted(
          seed,
          names,
          IntStream.rangeClosed(1, names.size()).mapToObj(rank -> 1 / total / rank).toList());
    }

    @Override
    public ValueType type() {
      return ValueType.STRING;
    }

    @Override
    public Object at(long id) {
      double rest = draw(seed, id);
      int index = 0;
      while (index < names.size() - 1 && rest >= shares.get(index)) {
        rest -= shares.get(index++);
      }
      return names.get(index);
    }
  }

  /** The first 365 dates of 2024, rising evenly over {@code rows} ids. */
  record RisingDay(long rows) implements Values {
    private static final LocalDate FIRST = LocalDate.of(2024, 1, 1);

    @Override
    public ValueType type() {
      return ValueType.DATE;
    }

    @Override
    public Object at(long id) {
      return FIRST.plusDays(id * 365 / rows);
    }
  }

  /** Exactly {@code count} different integers, out of order, which then repeat. */
  record Cycle(int count) implements Values {
    @Override
    public ValueType type() {
      return ValueType.INT;
    }

    @Override
    public Object at(long id) {
      // Multiplying by an odd number permutes the 32-bit integers.
      return (int) (id % count) * 0x9E3779B1;
    }
  }

  /** Other values, with NULL in a share of the rows. */
  record WithNulls(long seed, double share, Values others) implements Values {
    @Override
    public ValueType type() {
      return others.type();
    }

    @Override
    public @Nullable Object at(long id) {
      return draw(seed, id) < share ? null : others.at(id);
    }
  }

  /** A number in [0, 1) from SplitMix64. Different seeds give independent sequences. */
  private static double draw(long seed, long id) {
    long bits = ((seed << 40) + id) * 0x9E3779B97F4A7C15L;
    bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return ((bits ^ (bits >>> 31)) >>> 11) * 0x1.0p-53;
  }
}
