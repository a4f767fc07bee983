package io.lanceidx.spark.translate;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.plan.Planner;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.table.Column;
import io.lanceidx.spark.compat.Catalyst;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/**
 * Finds what rows must be told apart by for some expressions to be evaluated. That is a column's
 * value, its bucket or, where an expression only tests the column, the result of the test: {@code
 * sum(cast(isnull(c) AS int))} needs two counts, however many values {@code c} has.
 *
 * @param available attributes that are there without the scan's help
 * @param added the keys that give the columns of dimensions, and the elements of a list
 */
public record KeyFinder(
    Conditions conditions,
    BucketFinder buckets,
    Set<ExprId> available,
    Map<ExprId, GroupKey> added,
    Planner planner) {

  /** The keys that the expressions need beyond those that are {@code known}. */
  public Outcome<Set<GroupKey>> neededBy(List<Expression> expressions, Set<GroupKey> known) {
    Set<GroupKey> found = new LinkedHashSet<>();
    List<String> refusals = new ArrayList<>();
    for (Expression expression : expressions) {
      Optional<String> refusal = refusalOf(expression);
      if (refusal.isPresent()) {
        return Outcome.declined(refusal.get());
      }
      Optional<BucketFinder.Found> bucket = buckets.in(expression);
      if (bucket.isPresent()) {
        found.add(bucket.get().key());
        continue;
      }
      Catalyst.walk(
          withTwoValuedLabelTests(expression),
          part -> {
            Optional<GroupKey> key = keyOf(part);
            key.ifPresent(found::add);
            if (key.isEmpty() && part instanceof Attribute a && !available.contains(a.exprId())) {
              refusals.add(a.name() + " is not a stored scalar column");
            }
            return key.isEmpty();
          });
    }
    Set<GroupKey> all = new HashSet<>(known);
    all.addAll(found);
    found.removeIf(
        key -> known.contains(key) || (!(key instanceof GroupKey.ByValue) && follows(key, all)));
    return refusals.isEmpty() ? Outcome.accepted(found) : Outcome.declined(refusals.get(0));
  }

  /** Why an expression may give something else once a value than it does once a row, if it may. */
  public static Optional<String> refusalOf(Expression expression) {
    if (!Catalyst.isPure(expression)) {
      return Optional.of("an expression is random, has a subquery or runs outside the JVM");
    }
    // Of the strings that are equal, Spark keeps the one that it happens to see first.
    return isCollated(expression.dataType())
        ? Optional.of("an expression gives collated strings")
        : Optional.empty();
  }

  /**
   * False where counting the values, the buckets or the true rows of the operand's columns takes
   * less than working it out for each row.
   */
  public boolean isWorthFolding(Expression argument, Operand operand) {
    if (operand.inputs().stream().noneMatch(Operand.Stored.class::isInstance)) {
      return false;
    }
    return !(operand instanceof Operand.Computed computed)
        || computed.usual() != null
        || (buckets.in(argument).isEmpty() && !hasFewValues(operand));
  }

  /** Whether it follows from conditions, and from no more than one column, whose values are few. */
  public boolean hasFewValues(Operand operand) {
    List<Column> read =
        operand.inputs().stream()
            .filter(Operand.Stored.class::isInstance)
            .flatMap(Operand::columns)
            .toList();
    return read.size() <= 1 && read.stream().allMatch(planner::hasFewValues);
  }

  /** Whether this key can be worked out from the {@code keys}. */
  public static boolean follows(GroupKey key, Set<GroupKey> keys) {
    return !(key instanceof GroupKey.ByLookup)
        && key.columns().stream().allMatch(column -> keys.contains(new GroupKey.ByValue(column)));
  }

  /**
   * An IF treats NULL as false. Saying so lets a label list answer, which can't tell the two apart.
   */
  private Expression withTwoValuedLabelTests(Expression expression) {
    boolean branches = expression instanceof If || expression instanceof CaseWhen;
    List<Expression> children = new ArrayList<>(Catalyst.list(expression.children()));
    for (int child = 0; child < children.size(); child++) {
      Expression part = children.get(child);
      boolean isCondition = branches && child % 2 == 0 && child + 1 < children.size();
      children.set(
          child,
          isCondition && part.references().exists(column -> column.dataType() instanceof ArrayType)
              ? new EqualNullSafe(part, Literal.TrueLiteral())
              : withTwoValuedLabelTests(part));
    }
    return children.isEmpty() ? expression : expression.withNewChildren(Catalyst.seq(children));
  }

  /** The key that gives the whole expression, if one does. */
  public Optional<GroupKey> wholeKeyOf(Expression expression) {
    return buckets
        .in(expression)
        .filter(bucket -> bucket.part().equals(expression))
        .map(BucketFinder.Found::key)
        .or(() -> keyOf(expression));
  }

  /** The expression on the fields that hold the keys. */
  public Expression onFields(Expression expression, Map<GroupKey, Attribute> fields) {
    BucketFinder.Found bucket =
        buckets.in(expression).filter(found -> fields.containsKey(found.key())).orElse(null);
    return Catalyst.replace(
        withTwoValuedLabelTests(expression),
        part ->
            (bucket != null && part.equals(bucket.part()) ? Optional.of(bucket.key()) : keyOf(part))
                .map(fields::get));
  }

  private Optional<GroupKey> keyOf(Expression expression) {
    if (expression instanceof Attribute attribute && added.containsKey(attribute.exprId())) {
      return Optional.of(added.get(attribute.exprId()));
    }
    Optional<Column> column = conditions.columnOf(expression);
    if (column.isPresent()) {
      return column.filter(stored -> stored.type().isOrdered()).map(GroupKey.ByValue::new);
    }
    if (!expression.dataType().equals(DataTypes.BooleanType)) {
      return Optional.empty();
    }
    if (expression instanceof EqualNullSafe isTrue
        && isTrue.right().equals(Literal.TrueLiteral())) {
      return conditionOf(isTrue.left())
          .map(test -> new GroupKey.ByTruth(test, GroupKey.ByTruth.Unknown.FALSE));
    }
    return conditionOf(expression).map(GroupKey.ByTruth::new);
  }

  private Optional<Filter> conditionOf(Expression test) {
    return conditions
        .translate(test)
        .toOptional()
        .filter(filter -> filter.columnsTestedRowByRow().isEmpty());
  }

  private static boolean isCollated(DataType type) {
    return type.existsRecursively(
        part -> part instanceof StringType && !part.equals(DataTypes.StringType));
  }
}
