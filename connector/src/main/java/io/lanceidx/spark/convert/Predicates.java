package io.lanceidx.spark.convert;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Literals;
import io.lanceidx.core.query.Operator;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.query.ValueTest.HasText.Position;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/** Translates Spark's V2 predicates to filters. What it takes, it takes exactly. */
public record Predicates(TableColumns columns) {
  /** Evaluating and serializing a filter recurse this deep. A chain of ANDs or ORs is one level. */
  public static final int MOST_DEPTH = 64;

  public Outcome<Filter> translate(Predicate predicate) {
    return translate(predicate, 0);
  }

  private Outcome<Filter> translate(Expression expression, int depth) {
    if (depth > MOST_DEPTH) {
      return Outcome.declined("it is nested more than " + MOST_DEPTH + " deep");
    }
    if (!(expression instanceof Predicate predicate)) {
      return Outcome.declined("it is not a condition on a column");
    }
    String name = predicate.name();
    Expression[] operands = predicate.children();
    return switch (name) {
      case "AND" -> Outcome.all(chain(predicate), e -> translate(e, depth + 1)).map(Filter::and);
      case "OR" -> Outcome.all(chain(predicate), e -> translate(e, depth + 1)).map(Filter::or);
      case "NOT" -> translate(operands[0], depth + 1).map(Filter::not);
      case "IS_NULL" -> columns.of(operands[0]).map(ValueTest.IsNull::new);
      case "IS_NOT_NULL" -> columns.of(operands[0]).map(c -> Filter.not(new ValueTest.IsNull(c)));
      case "IN" -> in(operands);
      case "STARTS_WITH", "ENDS_WITH", "CONTAINS" -> hasText(Position.valueOf(name), operands);
      case "<>" -> compare(Operator.EQUAL, operands[0], operands[1]).map(Filter::not);
      default ->
          Operator.of(name)
              .map(operator -> compare(operator, operands[0], operands[1]))
              .orElseGet(() -> Outcome.declined(name + " is not a test that indexes answer"));
    };
  }

  /** The operands of a chain of one connective, found without recursion. */
  private static List<Expression> chain(Predicate top) {
    List<Expression> operands = new ArrayList<>();
    Deque<Expression> left = new ArrayDeque<>(List.of(top));
    while (!left.isEmpty()) {
      Expression next = left.pop();
      if (next instanceof Predicate inner && inner.name().equals(top.name())) {
        left.push(inner.children()[1]);
        left.push(inner.children()[0]);
      } else {
        operands.add(next);
      }
    }
    return operands;
  }

  private Outcome<Filter> compare(Operator operator, Expression left, Expression right) {
    if (left instanceof Literal<?> && !(right instanceof Literal<?>)) {
      return compare(operator.mirrored(), right, left);
    }
    return columns
        .of(left)
        .flatMap(c -> literal(right, c).map(value -> new ValueTest.Compare(c, operator, value)));
  }

  private Outcome<Filter> in(Expression[] operands) {
    List<Expression> list = Arrays.asList(operands).subList(1, operands.length);
    return columns
        .of(operands[0])
        .require(column -> !list.isEmpty(), "its IN list is empty")
        .flatMap(
            column ->
                Outcome.all(list, item -> literal(item, column))
                    .map(values -> new ValueTest.In(column, Literals.of(values))));
  }

  private Outcome<Filter> hasText(Position position, Expression[] operands) {
    return columns
        .of(operands[0])
        .flatMap(
            column ->
                literal(operands[1], column)
                    .require(Value.Bytes.class::isInstance, "it looks for NULL")
                    .map(part -> new ValueTest.HasText(column, position, (Value.Bytes) part)));
  }

  private static Outcome<Value> literal(Expression expression, Column column) {
    return expression instanceof Literal<?> literal
        ? SparkValues.literal(literal.value(), literal.dataType(), column.type())
        : Outcome.declined("it compares " + column + " with something that is not a constant");
  }
}
