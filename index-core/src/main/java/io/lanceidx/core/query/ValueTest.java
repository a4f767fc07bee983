package io.lanceidx.core.query;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Value;
import io.lanceidx.core.value.ValueIndex;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Stream;

/** A test on the value of one column. An index runs it once a key, a scan once a row. */
public sealed interface ValueTest extends Filter {
  Column column();

  @Override
  default Stream<Filter> leaves() {
    return Stream.of(this);
  }

  @Override
  default Set<Column> columns() {
    return Set.of(column());
  }

  /** The length of its list of values, if it is such a list, and otherwise 0. */
  default long listedValues() {
    return 0;
  }

  record IsNull(Column column) implements ValueTest {
    @Override
    public Truth test(Value value) {
      return Truth.of(value.isNull());
    }

    @Override
    public String toString() {
      return column + " IS NULL";
    }
  }

  record Compare(Column column, Operator operator, Value literal) implements ValueTest {
    @Override
    public Truth test(Value value) {
      if (value.isNull() || literal.isNull()) {
        return operator == Operator.NULL_SAFE_EQUAL
            ? Truth.of(value.isNull() && literal.isNull())
            : Truth.UNKNOWN;
      }
      return Truth.of(operator.holds(Value.compare(value, literal)));
    }

    @Override
    public String toString() {
      return column + " " + operator.symbol() + " " + Literals.format(column.type(), literal);
    }
  }

  record In(Column column, Literals literals) implements ValueTest {
    @Override
    public long listedValues() {
      return literals.present().size();
    }

    @Override
    public Truth test(Value value) {
      if (value.isNull()) {
        return Truth.UNKNOWN;
      }
      if (literals.contains(value)) {
        return Truth.TRUE;
      }
      return literals.hasNull() ? Truth.UNKNOWN : Truth.FALSE;
    }

    @Override
    public String toString() {
      return column + " IN " + literals.format(column.type());
    }
  }

  /** Keeps the rows that may have a match among the many keys of a join's other side. */
  record AmongKeys(Column column, KeyBits keys) implements ValueTest {
    @Override
    public long listedValues() {
      return keys.size();
    }

    @Override
    public Truth test(Value value) {
      return value.isNull() ? Truth.UNKNOWN : Truth.of(keys.mayHold(ValueIndex.codeOf(value)));
    }

    @Override
    public String toString() {
      return "%s IN (%s%d join keys)"
          .formatted(column, keys.isExact() ? "" : "a Bloom filter of ", keys.size());
    }
  }

  /** Whether a string has {@code part} at its start, at its end or anywhere. */
  record HasText(Column column, Position position, Value.Bytes part) implements ValueTest {
    public enum Position {
      STARTS_WITH,
      ENDS_WITH,
      CONTAINS
    }

    @Override
    public Truth test(Value value) {
      if (!(value instanceof Value.Bytes string)) {
        return Truth.UNKNOWN;
      }
      byte[] text = string.value();
      byte[] sought = part.value();
      int slack = text.length - sought.length;
      int last = position == Position.STARTS_WITH ? Math.min(0, slack) : slack;
      for (int at = position == Position.ENDS_WITH ? Math.max(0, slack) : 0; at <= last; at++) {
        if (Arrays.equals(text, at, at + sought.length, sought, 0, sought.length)) {
          return Truth.TRUE;
        }
      }
      return Truth.FALSE;
    }

    @Override
    public String toString() {
      return position + "(" + column + ", " + Literals.format(column.type(), part) + ")";
    }
  }

  /** Whether a list holds one of the labels; unknown if it holds none of them, but a NULL. */
  record HasLabel(Column column, Literals labels) implements ValueTest {
    public HasLabel {
      if (labels.hasNull() || labels.sorted().isEmpty()) {
        throw new IllegalArgumentException("Labels must be given, and not be NULL.");
      }
    }

    @Override
    public Truth test(Value value) {
      if (!(value instanceof Value.Nested list)) {
        return Truth.UNKNOWN;
      }
      Truth result = Truth.FALSE;
      for (Value element : list.elements()) {
        if (element.isNull()) {
          result = Truth.UNKNOWN;
        } else if (labels.contains(element)) {
          return Truth.TRUE;
        }
      }
      return result;
    }

    @Override
    public String toString() {
      return column + " HAS ANY OF " + labels.format(column.type().children().get(0));
    }
  }

  /**
   * Stands in, while a query is planned, for a test whose constants come from a subquery or from
   * the other side of a join. It is replaced before any row is read. Until then it rules out no
   * value.
   *
   * @param input which of the query's late inputs gives the constants
   * @param likelyValues about how many values it accepts; {@code Long.MAX_VALUE} if that is not
   *     known
   */
  record Late(Column column, int input, long likelyValues, String text) implements ValueTest {
    @Override
    public Truth test(Value value) {
      return Truth.TRUE;
    }

    @Override
    public String toString() {
      return text;
    }
  }

  /** Any deterministic function of the value. It may throw. */
  record Custom(Column column, Check check) implements ValueTest {
    public interface Check extends Serializable {
      Truth test(Value value);

      /** Whether it calls a function that the user wrote, which expects to run in a task. */
      default boolean isUsersCode() {
        return true;
      }
    }

    @Override
    public Truth test(Value value) {
      return check.test(value);
    }

    @Override
    public String toString() {
      return check.toString();
    }
  }
}
