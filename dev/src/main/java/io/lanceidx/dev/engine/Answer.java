package io.lanceidx.dev.engine;

import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A query's rows as text, whatever their order. Fractions match to nine digits, since the order in
 * which an engine adds them changes the last ones. All else must be equal, integers included.
 */
public record Answer(List<List<String>> rows) implements Serializable {
  private static final Pattern FRACTION = Pattern.compile("-?\\d+\\.\\d+(E-?\\d+)?");
  private static final double TOLERANCE = 1e-9;

  public Answer {
    rows = rows.stream().sorted(Comparator.comparing(List::toString)).toList();
  }

  /** The first difference, as "this and that", or nothing if the answers match. */
  public Optional<String> differenceFrom(Answer other) {
    if (rows.size() != other.rows.size()) {
      return Optional.of(rows.size() + " and " + other.rows.size() + " rows");
    }
    return IntStream.range(0, rows.size())
        .filter(i -> !rowsMatch(rows.get(i), other.rows.get(i)))
        .mapToObj(i -> rows.get(i) + " and " + other.rows.get(i))
        .findFirst();
  }

  private static boolean rowsMatch(List<String> one, List<String> other) {
    return one.size() == other.size()
        && IntStream.range(0, one.size()).allMatch(i -> cellsMatch(one.get(i), other.get(i)));
  }

  private static boolean cellsMatch(String one, String other) {
    if (one.equals(other)) {
      return true;
    }
    if (!FRACTION.matcher(one).matches() || !FRACTION.matcher(other).matches()) {
      return false;
    }
    double value = Double.parseDouble(one);
    return Math.abs(value - Double.parseDouble(other)) <= TOLERANCE * Math.abs(value);
  }
}
