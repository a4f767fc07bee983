package io.lanceidx.core.query;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Value;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/** One question to one column: on which rows does this filter have the wanted result? */
public record Probe(Filter filter, Truth wanted) {
  public Probe {
    if (wanted == Truth.UNKNOWN) {
      throw new IllegalArgumentException("A probe asks for true or false rows.");
    }
  }

  /** Joins the answers to a filter's probes. */
  public interface Combiner<T> {
    T probe(Probe probe);

    /** The rows on which a test of several columns has the wanted result. */
    T rows(RowTest test, Truth wanted);

    /** The rows that all parts give. */
    T allOf(List<T> parts);

    /** The rows that any part gives. */
    T anyOf(List<T> parts);
  }

  /**
   * Breaks a filter down into probes. NOT asks its operand for the other result, so it never
   * subtracts from all rows and unknown rows stay out of both.
   */
  public static <T> T decompose(Filter filter, Truth wanted, Combiner<T> combiner) {
    if (filter instanceof Filter.Not not) {
      return decompose(not.operand(), wanted.not(), combiner);
    }
    if (filter instanceof RowTest test) {
      return combiner.rows(test, wanted);
    }
    Set<Column> columns = filter.columns();
    // A test that may throw stays a probe of its own, to see only the rows that the others leave.
    // So does a long IN, which has a kernel of its own.
    boolean oneValue =
        columns.size() == 1
            && columns.iterator().next().type().isOrdered()
            && !filter.mayThrow()
            && !filter.hasLongList();
    if (oneValue || !(filter instanceof Filter.Junction junction)) {
      return combiner.probe(new Probe(filter, wanted));
    }
    List<Filter> operands =
        columns.size() == 1 && !junction.mayThrow()
            ? junction.operands()
            : FilterSimplifier.operandsByColumn(junction);
    List<T> parts = operands.stream().map(part -> decompose(part, wanted, combiner)).toList();
    return wanted == junction.connective().decisive()
        ? combiner.anyOf(parts)
        : combiner.allOf(parts);
  }

  public Column column() {
    return filter.tests().findFirst().orElseThrow().column();
  }

  /** Whether it asks for a few values by name, as {@code =} and {@code IN} do. */
  public boolean namesItsValues() {
    return wanted == Truth.TRUE
        && filter
            .tests()
            .allMatch(
                test ->
                    test instanceof ValueTest.In
                        || test instanceof ValueTest.HasLabel
                        || (test instanceof ValueTest.Late late
                            && late.likelyValues() < Long.MAX_VALUE)
                        || test instanceof ValueTest.IsNull
                        || (test instanceof ValueTest.Compare compare
                            && compare.operator() == Operator.EQUAL));
  }

  /** If some of its constants are not known yet: about how many values it will accept. */
  public OptionalLong likelyLateValues() {
    return filter
        .tests()
        .filter(ValueTest.Late.class::isInstance)
        .mapToLong(test -> ((ValueTest.Late) test).likelyValues())
        .min();
  }

  public boolean accepts(Value value) {
    return filter.test(value) == wanted;
  }
}
