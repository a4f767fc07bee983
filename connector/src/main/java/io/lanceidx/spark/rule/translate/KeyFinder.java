package io.lanceidx.spark.rule.translate;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.table.Column;
import io.lanceidx.spark.rule.catalyst.Catalyst;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/**
 * Finds what rows must be told apart by for some expressions to be evaluated. That is a column's
 * value, its bucket or, where an expression only tests the column, the result of the test: {@code
 * sum(cast(isnull(c) AS int))} needs two counts, however many values {@code c} has.
 *
 * @param available attributes that are there without the scan's help
 */
public record KeyFinder(Conditions conditions, BucketFinder buckets, Set<ExprId> available) {

  /** The keys that the expressions need beyond those that are {@code known}. */
  public Outcome<Set<GroupKey>> neededBy(List<Expression> expressions, Set<GroupKey> known) {
    Set<GroupKey> found = new LinkedHashSet<>();
    List<String> refusals = new ArrayList<>();
    for (Expression expression : expressions) {
      if (!Catalyst.isPure(expression)) {
        return Outcome.declined("an expression is random, has a subquery or runs outside the JVM");
      }
      if (isCollated(expression.dataType())) {
        // Of the strings that are equal, Spark keeps the one that it happens to see first.
        return Outcome.declined("an expression gives collated strings");
      }
      Optional<BucketFinder.Found> bucket = buckets.in(expression);
      if (bucket.isPresent()) {
        found.add(bucket.get().key());
        continue;
      }
      Catalyst.walk(
          expression,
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

  /** Whether rows that agree in the {@code keys} agree in this one. */
  public static boolean follows(GroupKey key, Set<GroupKey> keys) {
    return key.columns().stream().allMatch(column -> keys.contains(new GroupKey.ByValue(column)));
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
        expression,
        part ->
            (bucket != null && part.equals(bucket.part()) ? Optional.of(bucket.key()) : keyOf(part))
                .map(fields::get));
  }

  private Optional<GroupKey> keyOf(Expression expression) {
    Optional<Column> column = conditions.columnOf(expression);
    if (column.isPresent()) {
      return column.filter(stored -> stored.type().isOrdered()).map(GroupKey.ByValue::new);
    }
    if (!expression.dataType().equals(DataTypes.BooleanType)) {
      return Optional.empty();
    }
    return conditions
        .translate(expression)
        .toOptional()
        .filter(test -> !test.mayThrow())
        .filter(test -> test.columns().stream().allMatch(tested -> tested.type().isOrdered()))
        .map(GroupKey.ByTruth::new);
  }

  private static boolean isCollated(DataType type) {
    return type.existsRecursively(
        part -> part instanceof StringType && !part.equals(DataTypes.StringType));
  }
}
