package io.lanceidx.core.query;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rewrites that keep a filter's meaning and let it read less. */
public final class FilterSimplifier {
  private FilterSimplifier() {}

  /**
   * The filter that selects the rows on which all conjuncts are true, if there are any. An IS NOT
   * NULL that another conjunct implies is dropped: Spark adds one for nearly every comparison. So
   * is a list of keys that holds all values of a later list, as when a join has sent its keys
   * twice.
   */
  public static Optional<Filter> where(List<Filter> conjuncts) {
    if (conjuncts.isEmpty()) {
      return Optional.empty();
    }
    List<Filter> all = Filter.and(conjuncts).conjuncts();
    List<Filter> flat =
        IntStream.range(0, all.size())
            .filter(at -> !isImplied(all.get(at), all.subList(at + 1, all.size())))
            .mapToObj(all::get)
            .toList();
    Set<Column> neverNull = new HashSet<>();
    for (Filter conjunct : flat) {
      if (!isNotNullTest(conjunct) && rejectsNull(conjunct)) {
        neverNull.addAll(conjunct.columns());
      }
    }
    return Optional.of(
        Filter.and(
            flat.stream()
                .filter(one -> !(isNotNullTest(one) && neverNull.containsAll(one.columns())))
                .toList()));
  }

  /**
   * The operands of a junction with all those on one and the same column joined into one, so that a
   * range is read as a range. Those that may throw come last, in their order, and so see the fewest
   * rows.
   */
  public static List<Filter> operandsByColumn(Filter.Junction junction) {
    Map<Column, List<Filter>> byColumn = new LinkedHashMap<>();
    List<Filter> others = new ArrayList<>();
    for (Filter operand : junction.operands()) {
      Set<Column> columns = operand.columns();
      if (columns.size() == 1 && !operand.mayThrow()) {
        byColumn.computeIfAbsent(columns.iterator().next(), any -> new ArrayList<>()).add(operand);
      } else {
        others.add(operand);
      }
    }
    return Stream.concat(
            byColumn.values().stream().map(same -> Filter.Junction.of(junction.connective(), same)),
            others.stream())
        .toList();
  }

  public static boolean isNotNullTest(Filter filter) {
    return filter instanceof Filter.Not not && not.operand() instanceof ValueTest.IsNull;
  }

  private static boolean isImplied(Filter conjunct, List<Filter> later) {
    return conjunct instanceof ValueTest list
        && list.listedValues() > 0
        && later.stream()
            .anyMatch(
                other ->
                    other instanceof ValueTest.In in
                        && in.column().equals(list.column())
                        && in.listedValues() <= list.listedValues()
                        && IntStream.rangeClosed(1, in.literals().present().size())
                            .allMatch(
                                number ->
                                    list.test(in.literals().present().get(number)) == Truth.TRUE));
  }

  private static boolean rejectsNull(Filter filter) {
    return filter.columns().size() == 1
        && !filter.mayThrow()
        && filter.test(Value.ofNull()) != Truth.TRUE;
  }
}
