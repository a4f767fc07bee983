package io.lanceidx.core.query;

import io.lanceidx.core.value.Value;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Collectors;

/** A range of non-NULL values, both ends included, such as one page of a btree holds. */
public record Bounds(Value least, Value greatest) {
  private static final Set<Truth> ANY = Set.of(Truth.values());

  /**
   * The results that a filter on one column may have in the range. It may include a result that no
   * value gives, but never leaves one out.
   */
  public Set<Truth> results(Filter filter) {
    if (filter.mayThrow() || filter instanceof ValueTest.Late) {
      return ANY;
    }
    if (filter instanceof ValueTest && Value.compare(least, greatest) == 0) {
      return Set.of(filter.test(least));
    }
    if (filter instanceof Filter.Not not) {
      return results(not.operand()).stream().map(Truth::not).collect(Collectors.toSet());
    }
    if (filter instanceof Filter.Junction junction) {
      return results(junction);
    }
    if (filter instanceof ValueTest.IsNull) {
      return Set.of(Truth.FALSE);
    }
    if (filter instanceof ValueTest.In in && !in.literals().meets(least, greatest)) {
      return Set.of(in.test(least));
    }
    if (filter instanceof ValueTest.AmongKeys among
        && least instanceof Value.Int64 from
        && greatest instanceof Value.Int64 to
        && !among.keys().meets(from.value(), to.value())) {
      return Set.of(Truth.FALSE);
    }
    if (filter instanceof ValueTest.Compare compare) {
      // Its result changes only at its constant, and on either side of that.

      Truth between = compare.test(holds(compare.literal()) ? compare.literal() : least);
      return EnumSet.of(compare.test(least), between, compare.test(greatest));
    }
    if (filter instanceof ValueTest.HasText text
        && text.position() == ValueTest.HasText.Position.STARTS_WITH
        && !holds(text.part())
        && text.test(least) == Truth.FALSE) {
      return Set.of(Truth.FALSE); // Strings with a prefix sort together, from the prefix on.
    }
    return ANY;
  }

  private Set<Truth> results(Filter.Junction junction) {
    Truth decisive = junction.connective().decisive();
    Set<Truth> results = Set.of(decisive.not());
    for (Filter operand : junction.operands()) {
      Set<Truth> joined = EnumSet.noneOf(Truth.class);
      for (Truth right : results(operand)) {
        for (Truth left : results) {
          joined.add(left == decisive || right == decisive.not() ? left : right);
        }
      }
      results = joined;
    }
    return results;
  }

  public boolean holds(Value value) {
    return !value.isNull()
        && Value.compare(least, value) <= 0
        && Value.compare(value, greatest) <= 0;
  }
}
