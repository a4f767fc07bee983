package io.lanceidx.core.query;

import static java.util.stream.Collectors.joining;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A condition on rows, in three-valued logic. */
public sealed interface Filter extends Serializable
    permits Filter.Junction, Filter.Not, ValueTest, RowTest {

  static Filter and(List<Filter> operands) {
    return Junction.of(Connective.AND, operands);
  }

  static Filter or(List<Filter> operands) {
    return Junction.of(Connective.OR, operands);
  }

  static Filter not(Filter operand) {
    return operand instanceof Not not ? not.operand() : new Not(operand);
  }

  /** The result for a row that holds {@code value}. Only for a filter on one column. */
  Truth test(Value value);

  /** The tests at the leaves, from left to right. */
  Stream<Filter> leaves();

  /** Those of them that test one column. */
  default Stream<ValueTest> tests() {
    return leaves().filter(ValueTest.class::isInstance).map(ValueTest.class::cast);
  }

  default Set<Column> columns() {
    return leaves()
        .flatMap(leaf -> leaf.columns().stream())
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** Whether it may throw, which it must do only on rows that count. */
  default boolean mayThrow() {
    return leaves()
        .anyMatch(
            leaf ->
                leaf instanceof ValueTest.Custom
                    || (leaf instanceof RowTest test && test.condition().mayThrow()));
  }

  default boolean runsUsersCode() {
    return tests()
        .anyMatch(test -> test instanceof ValueTest.Custom custom && custom.check().isUsersCode());
  }

  /**
   * The columns with a test that has no kernel. Spark applies such a test faster, unless an index
   * answers it.
   */
  default Set<Column> columnsTestedRowByRow() {
    return tests()
        .filter(
            test ->
                test instanceof ValueTest.Custom
                    || (test instanceof ValueTest.IsNull
                        && !test.column().type().isOrdered()
                        && test.column().path().size() > 1))
        .map(ValueTest::column)
        .collect(Collectors.toSet());
  }

  /** The operands, if this is an AND, and otherwise just this. */
  default List<Filter> conjuncts() {
    return this instanceof Junction and && and.connective() == Connective.AND
        ? and.operands()
        : List.of(this);
  }

  /** Whether it has an IN with so many constants that looking a value up beats comparing it. */
  default boolean hasLongList() {
    return tests()
        .anyMatch(
            test ->
                test instanceof ValueTest.AmongKeys
                    || (test instanceof ValueTest.In in && in.literals().present().size() > 8));
  }

  enum Connective {
    AND,
    OR;

    /** The result of one operand that settles the whole: true for OR, false for AND. */
    public Truth decisive() {
      return Truth.of(this == OR);
    }
  }

  /** An AND or an OR of any number of operands. */
  record Junction(Connective connective, List<Filter> operands) implements Filter {
    public Junction {
      operands = List.copyOf(operands);
      if (operands.isEmpty()) {
        throw new IllegalArgumentException(connective + " needs an operand.");
      }
    }

    /** Joins the operands. An AND inside an AND, or an OR inside an OR, is flattened. */
    public static Filter of(Connective connective, List<Filter> operands) {
      List<Filter> flat = new ArrayList<>();
      for (Filter operand : operands) {
        if (operand instanceof Junction inner && inner.connective == connective) {
          flat.addAll(inner.operands);
        } else {
          flat.add(operand);
        }
      }
      return flat.size() == 1 ? flat.get(0) : new Junction(connective, flat);
    }

    @Override
    public Truth test(Value value) {
      Truth decisive = connective.decisive();
      Truth result = decisive.not();
      for (int i = 0; i < operands.size(); i++) {
        Truth truth = operands.get(i).test(value);
        if (truth == decisive) {
          return truth;
        }
        if (truth == Truth.UNKNOWN) {
          result = truth;
        }
      }
      return result;
    }

    @Override
    public Stream<Filter> leaves() {
      return operands.stream().flatMap(Filter::leaves);
    }

    @Override
    public String toString() {
      return operands.stream()
          .map(Filter::toString)
          .collect(joining(" " + connective + " ", "(", ")"));
    }
  }

  /** Swaps true and false rows; unknown rows stay unknown. */
  record Not(Filter operand) implements Filter {
    @Override
    public Truth test(Value value) {
      return operand.test(value).not();
    }

    @Override
    public Stream<Filter> leaves() {
      return operand.leaves();
    }

    @Override
    public String toString() {
      return operand instanceof ValueTest.IsNull test
          ? test.column() + " IS NOT NULL"
          : "NOT (" + operand + ")";
    }
  }
}
