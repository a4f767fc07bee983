package io.lanceidx.core.exec;

import static io.lanceidx.core.exec.Oracle.cell;

import io.lanceidx.core.exec.Oracle.Condition;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Literals;
import io.lanceidx.core.query.Operator;
import io.lanceidx.core.query.Truth;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.testing.History;
import io.lanceidx.core.value.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Draws the parts of queries, each with its meaning for the {@link Oracle}. */
record RandomQueries(Random random, History history, TableVersion table) {
  /** Mostly one that can have an index. */
  Column column() {
    return named(random.nextInt(100) == 0 ? "id" : pick(History.INDEXABLE));
  }

  Column named(String name) {
    return table.column(List.of(name)).orElseThrow();
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  <T> List<T> upTo(int most, Supplier<T> draw) {
    return Stream.generate(draw).limit(random.nextInt(most + 1)).toList();
  }

  Oracle.Key key() {
    if (random.nextInt(3) == 0) {
      Condition condition = condition(1);
      return new Oracle.Key(new GroupKey.ByTruth(condition.filter()), condition.meaning()::apply);
    }
    Column column = column();
    return new Oracle.Key(new GroupKey.ByValue(column), row -> cell(row, column));
  }

  Aggregate aggregate() {
    return switch (random.nextInt(6)) {
      case 0 -> Aggregate.COUNT_ROWS;
      case 1 -> Aggregate.Kind.COUNT_VALUES.of(column());
      case 2 -> Aggregate.Kind.COUNT_DISTINCT.of(column());
      case 3 -> Aggregate.Kind.MIN.of(column());
      case 4 -> Aggregate.Kind.MAX.of(column());
      default -> Aggregate.Kind.SUM.of(named(pick(List.of("n", "x"))));
    };
  }

  Condition condition(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(4)) {
      case 0 -> test(column());
      case 1 -> not(condition(depth - 1));
      case 2 -> and(condition(depth - 1), condition(depth - 1));
      default -> or(condition(depth - 1), condition(depth - 1));
    };
  }

  private static Condition not(Condition operand) {
    return new Condition(
        Filter.not(operand.filter()), operand.meaning().andThen(is -> is == null ? null : !is));
  }

  private static Condition and(Condition left, Condition right) {
    return new Condition(
        Filter.and(List.of(left.filter(), right.filter())),
        row -> {
          List<Boolean> both = Arrays.asList(left.meaning().apply(row), right.meaning().apply(row));
          if (both.contains(false)) {
            return false;
          }
          return both.contains(null) ? null : true;
        });
  }

  private static Condition or(Condition left, Condition right) {
    return new Condition(
        Filter.or(List.of(left.filter(), right.filter())),
        not(and(not(left), not(right))).meaning());
  }

  private Condition test(Column column) {
    return switch (random.nextInt(8)) {
      case 0 -> new Condition(new ValueTest.IsNull(column), row -> cell(row, column) == null);
      case 1 -> in(column);
      case 2 -> hasText(named("s"));
      case 3 -> isEven(named("n"));
      default -> compare(column, pick(List.of(Operator.values())), history.value(column.root()));
    };
  }

  private static Condition compare(Column column, Operator operator, Object literal) {
    return new Condition(
        new ValueTest.Compare(column, operator, Oracle.valueOf(literal)),
        row -> {
          Object value = cell(row, column);
          if (value == null || literal == null) {
            return operator == Operator.NULL_SAFE_EQUAL ? Objects.equals(value, literal) : null;
          }
          int order = Integer.signum(Oracle.compare(value, literal));
          return operator == Operator.NULL_SAFE_EQUAL
              ? order == 0
              : operator.symbol().indexOf("<=>".charAt(order + 1)) >= 0;
        });
  }

  private Condition in(Column column) {
    List<Object> list =
        Stream.generate(() -> history.value(column.root())).limit(1 + random.nextInt(4)).toList();
    return new Condition(
        new ValueTest.In(column, Literals.of(list.stream().map(Oracle::valueOf).toList())),
        list.stream()
            .map(literal -> compare(column, Operator.EQUAL, literal))
            .reduce(RandomQueries::or)
            .orElseThrow()
            .meaning());
  }

  private Condition hasText(Column column) {
    String part = pick(List.of("", "a", "b", "k", "k1", "1"));
    ValueTest.HasText.Position position = pick(List.of(ValueTest.HasText.Position.values()));
    return new Condition(
        new ValueTest.HasText(column, position, (Value.Bytes) Value.of(part)),
        row -> {
          if (!(cell(row, column) instanceof String text)) {
            return null;
          }
          return switch (position) {
            case STARTS_WITH -> text.startsWith(part);
            case ENDS_WITH -> text.endsWith(part);
            case CONTAINS -> text.contains(part);
          };
        });
  }

  private static Condition isEven(Column column) {
    return new Condition(
        new ValueTest.Custom(
            column,
            value -> value instanceof Value.Int64 n ? Truth.of(n.value() % 2 == 0) : Truth.UNKNOWN),
        row -> cell(row, column) instanceof Integer n ? (Boolean) (n % 2 == 0) : null);
  }
}
