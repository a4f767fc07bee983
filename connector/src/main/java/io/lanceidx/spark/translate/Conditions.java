package io.lanceidx.spark.translate;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Literals;
import io.lanceidx.core.query.RowTest;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.convert.Predicates;
import io.lanceidx.spark.convert.SparkAggregates;
import io.lanceidx.spark.convert.SparkValues;
import io.lanceidx.spark.convert.TableColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ArrayContains;
import org.apache.spark.sql.catalyst.expressions.ArraysOverlap;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.V2ExpressionBuilder;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Translates Catalyst conditions on one relation's columns to filters. */
public record Conditions(DataSourceV2Relation relation, TableColumns columns) {

  /** The stored column or struct field that the expression is, if it is nothing more. */
  public Optional<Column> columnOf(Expression expression) {
    return pathOf(expression).flatMap(path -> columns.find(path).toOptional());
  }

  private Optional<List<String>> pathOf(Expression expression) {
    if (expression instanceof GetStructField field) {
      String name = field.childSchema().fields()[field.ordinal()].name();
      return pathOf(field.child())
          .map(path -> Stream.concat(path.stream(), Stream.of(name)).toList());
    }
    if (!(expression instanceof Attribute attribute)) {
      return Optional.empty();
    }
    // The relation has the name as it is stored; a reference has it as it was typed.
    return Catalyst.list(relation.output()).stream()
        .filter(column -> column.exprId().equals(attribute.exprId()))
        .findFirst()
        .map(column -> List.of(column.name()));
  }

  /** The engine's aggregate that a call is, if it takes a plain column or just counts rows. */
  public Optional<io.lanceidx.core.query.Aggregate> aggregateOf(AggregateExpression call) {
    List<Expression> arguments = Catalyst.list(call.aggregateFunction().children());
    if (arguments.size() != 1) {
      return Optional.empty();
    }
    if (arguments.get(0) instanceof Literal constant) {
      boolean countsRows =
          call.aggregateFunction() instanceof Count
              && !call.isDistinct()
              && call.filter().isEmpty()
              && !constant.nullable();
      return countsRows
          ? Optional.of(io.lanceidx.core.query.Aggregate.COUNT_ROWS)
          : Optional.empty();
    }
    return columnOf(arguments.get(0)).flatMap(column -> SparkAggregates.ofCall(call, column));
  }

  /**
   * The columns with a test that V2 can't express. A row read is faster with such a test left to
   * Spark, unless it has an index.
   */
  public Set<Column> columnsBeyondV2(Expression condition, Filter translated) {
    Set<Column> beyond = new HashSet<>(translated.columnsTestedRowByRow());
    translated
        .leaves()
        .filter(RowTest.class::isInstance)
        .forEach(test -> beyond.addAll(test.columns()));
    translated
        .tests()
        .filter(ValueTest.HasLabel.class::isInstance)
        .forEach(test -> beyond.add(test.column()));
    Catalyst.walk(
        condition,
        part -> {
          if (part instanceof Cast cast) {
            columnOf(cast.child()).ifPresent(beyond::add);
          }
          return true;
        });
    return beyond;
  }

  /**
   * Any pure condition that is made of tests on single columns, and of tests on several numbers,
   * dates or times.
   */
  public Outcome<Filter> translate(Expression condition) {
    return translate(condition, 0);
  }

  private Outcome<Filter> translate(Expression condition, int depth) {
    if (depth > Predicates.MOST_DEPTH) {
      return Outcome.declined("a filter is nested more than " + Predicates.MOST_DEPTH + " deep");
    }
    if (condition instanceof Not not) {
      return translate(not.child(), depth + 1).map(Filter::not);
    }
    if (condition instanceof And || condition instanceof Or) {
      List<Expression> operands = new ArrayList<>();
      Catalyst.walk(
          condition, part -> part.getClass() == condition.getClass() || !operands.add(part));
      return Outcome.all(operands, operand -> translate(operand, depth + 1))
          .map(condition instanceof And ? Filter::and : Filter::or);
    }
    return builtIn(condition)
        .or(() -> labelTest(condition))
        .or(() -> new WidenedComparison(this).of(condition))
        .map(Outcome::accepted)
        .orElseGet(() -> custom(condition));
  }

  /** A test that the scan builder would be offered, and would take. */
  private Optional<Filter> builtIn(Expression test) {
    List<Expression> operands =
        columnOf(test).isPresent() ? List.of(test) : Catalyst.list(test.children());
    if (!operands.stream().allMatch(e -> e instanceof Literal || columnOf(e).isPresent())) {
      return Optional.empty();
    }
    var offered = new V2ExpressionBuilder(withStoredNames(test), true).build();
    return offered.isDefined() && offered.get() instanceof Predicate predicate
        ? new Predicates(columns).translate(predicate).toOptional()
        : Optional.empty();
  }

  /** The expression with its references named as the columns are stored. */
  private Expression withStoredNames(Expression expression) {
    return Catalyst.replace(
        expression,
        part ->
            part instanceof Attribute attribute
                ? pathOf(attribute).map(path -> attribute.withName(path.get(0)))
                : Optional.empty());
  }

  private Optional<Filter> labelTest(Expression test) {
    if (test instanceof ArrayContains contains && contains.right() instanceof Literal label) {
      return labelTest(contains.left(), new Object[] {label.value()}, label.dataType());
    }
    if (test instanceof ArraysOverlap overlap) {
      return overlapTest(overlap.left(), overlap.right())
          .or(() -> overlapTest(overlap.right(), overlap.left()));
    }
    return Optional.empty();
  }

  /**
   * Some Spark versions tell -0.0 from 0.0 here, though nowhere else. So a zero is left to Spark.
   */
  private Optional<Filter> overlapTest(Expression list, Expression labels) {
    return labels instanceof Literal literal
            && literal.value() instanceof ArrayData array
            && literal.dataType() instanceof ArrayType type
            && Arrays.stream(array.toObjectArray(type.elementType()))
                .noneMatch(Conditions::isFloatingZero)
        ? labelTest(list, array.toObjectArray(type.elementType()), type.elementType())
        : Optional.empty();
  }

  private Optional<Filter> labelTest(Expression list, Object[] labels, DataType labelType) {
    Column column = columnOf(list).orElse(null);
    if (column == null || !(column.type() instanceof ColumnType.ListOf type)) {
      return Optional.empty();
    }
    return Outcome.all(
            Arrays.asList(labels), l -> SparkValues.literal(l, labelType, type.element()))
        .toOptional()
        .map(Literals::of)
        .filter(literals -> !literals.hasNull() && !literals.sorted().isEmpty())
        .map(literals -> new ValueTest.HasLabel(column, literals));
  }

  /** Spark's own expression, carried to the reader and run there once a key. */
  private Outcome<Filter> custom(Expression test) {
    if (!Catalyst.isPure(test)) {
      return Outcome.declined("a filter is random, has a subquery or runs outside the JVM");
    }
    Set<Column> used = new HashSet<>();
    Expression bound =
        Catalyst.replace(
            test,
            part ->
                columnOf(part)
                    .map(
                        column -> {
                          used.add(column);
                          return new BoundReference(0, part.dataType(), true);
                        }));
    if (used.size() > 1) {
      return new OperandTranslator(this)
          .computed(test)
          .<Filter>map(RowTest::new)
          .map(Outcome::accepted)
          .orElseGet(
              () ->
                  Outcome.declined(
                      "a filter on several columns is not one of numbers, dates or times"));
    }
    if (used.size() != 1 || !bound.references().isEmpty()) {
      return Outcome.declined("a filter is not an expression of one stored column");
    }
    return Outcome.accepted(used.iterator().next())
        .require(
            column -> column.type().isOrdered(), "a filter is on a column that is not a scalar")
        .map(
            column ->
                new ValueTest.Custom(
                    column,
                    new CatalystCheck(new OwnExpression(bound), column.type(), test.sql())));
  }

  private static boolean isFloatingZero(@Nullable Object label) {
    return (label instanceof Double || label instanceof Float)
        && ((Number) label).doubleValue() == 0;
  }
}
