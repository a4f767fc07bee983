package io.lanceidx.spark.execution;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.value.Hashes;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.Unshared;
import io.lanceidx.spark.convert.SparkTypes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.Decimal;
import org.jspecify.annotations.Nullable;

/**
 * Catalyst's expressions, interpreted on the driver. Generating code for them would take longer
 * than few rows do.
 *
 * <p>The rows that it takes never change, and nor do those that it gives.
 */
final class Interpreted {
  private final Expression[] bound;
  private final DriverRun run;

  /** It waits for their scalar subqueries. */
  Interpreted(List<?> expressions, List<? extends Attribute> input, DriverRun run) {
    this.run = run;
    Map<ExprId, Integer> fields = new HashMap<>();
    IntStream.range(0, input.size())
        .forEach(field -> fields.putIfAbsent(input.get(field).exprId(), field));
    this.bound =
        Unshared.copyOf(
                expressions.stream().map(each -> bind((Expression) each, fields, run)).toList())
            .toArray(Expression[]::new);
  }

  Interpreted(scala.collection.Seq<?> expressions, SparkPlan input, DriverRun run) {
    this(Catalyst.list(expressions), Catalyst.list(input.output()), run);
  }

  private static Expression bind(
      Expression expression, Map<ExprId, Integer> fields, DriverRun run) {
    return Catalyst.replace(
        expression instanceof Alias alias ? alias.child() : expression,
        part -> {
          if (part instanceof org.apache.spark.sql.execution.ScalarSubquery subquery) {
            return Optional.of(run.resultOf(subquery));
          }
          return part instanceof Attribute field
              ? Optional.of(
                  new BoundReference(
                      requireNonNull(fields.get(field.exprId())), field.dataType(), true))
              : Optional.empty();
        });
  }

  /**
   * Whether {@link #keyOf} can tell values of this type apart as Spark does. It has normalized
   * their floats.
   */
  static boolean isKey(Expression key) {
    return SparkTypes.orderedOf(key.dataType()).isPresent();
  }

  List<Expression> bound() {
    return List.of(bound);
  }

  @Nullable Object[] values(InternalRow row) {
    @Nullable Object[] values = new Object[bound.length];
    for (int field = 0; field < values.length; field++) {
      values[field] =
          bound[field] instanceof BoundReference input
              ? row.get(input.ordinal(), input.dataType())
              : run.made(InternalRow.copyValue(bound[field].eval(row)));
    }
    return values;
  }

  InternalRow apply(InternalRow row) {
    return new GenericInternalRow(values(row));
  }

  /** As in Spark's generated code, no conjunct is evaluated after one that gives NULL. */
  boolean allHold(InternalRow row) {
    for (Expression test : bound) {
      if (!Boolean.TRUE.equals(test.eval(row))) {
        return false;
      }
    }
    return true;
  }

  /** The values as a key of a hash table. */
  static Object keyOf(@Nullable Object[] values) {
    @Nullable Object[] key = values.clone();
    for (int field = 0; field < key.length; field++) {
      if (key[field] instanceof Decimal decimal) {
        key[field] = decimal.toJavaBigDecimal().stripTrailingZeros();
      } else if (key[field] instanceof byte[] binary) {
        key[field] = ByteBuffer.wrap(binary);
      }
    }
    return new Key(key);
  }

  /** The hash of a plain list is the same for many pairs of small numbers. */
  private static final class Key {
    private final @Nullable Object[] values;

    Key(@Nullable Object[] values) {
      this.values = values;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key key && Arrays.equals(values, key.values);
    }

    @Override
    public int hashCode() {
      long hash = 0;
      for (Object value : values) {
        hash = (hash + Objects.hashCode(value)) * Hashes.MIX;
      }
      return (int) (hash >>> Integer.SIZE);
    }
  }
}
