package io.lanceidx.core.query;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Value;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A condition on several columns of a row, such as {@code shipped < received}. */
public record RowTest(Operand.Computed condition) implements Filter {
  public RowTest {
    if (condition.columns().distinct().count() < 2) {
      throw new IllegalArgumentException(condition + " needs two columns.");
    }
  }

  @Override
  public Truth test(Value value) {
    throw new UnsupportedOperationException(condition + " has several columns.");
  }

  @Override
  public Stream<Filter> leaves() {
    return Stream.of(this);
  }

  @Override
  public Set<Column> columns() {
    return condition.columns().collect(Collectors.toCollection(LinkedHashSet::new));
  }

  @Override
  public String toString() {
    return condition.toString();
  }
}
