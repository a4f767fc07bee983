package io.lanceidx.spark.compat;

import io.lanceidx.spark.task.Parcel;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CheckOverflowInSum;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.DecimalAddNoOverflowCheck;
import org.apache.spark.sql.catalyst.expressions.DecimalDivideWithOverflowCheck;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Greatest;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.Least;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.Substring;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.types.NumericType;

/**
 * Many Catalyst expressions keep state while they are evaluated: a lambda's variable, a compiled
 * pattern, a parser. A task has a copy of its own, but the threads of a driver share their plans.
 */
public final class Unshared {
  /** Known to keep none. */
  private static final List<Class<?>> STATELESS =
      List.of(
          Attribute.class,
          BoundReference.class,
          Literal.class,
          Alias.class,
          SortOrder.class,
          BinaryArithmetic.class,
          BinaryComparison.class,
          And.class,
          Or.class,
          Not.class,
          IsNull.class,
          IsNotNull.class,
          If.class,
          CaseWhen.class,
          Coalesce.class,
          In.class,
          InSet.class,
          Abs.class,
          Substring.class,
          UnscaledValue.class,
          MakeDecimal.class,
          CheckOverflowInSum.class,
          DecimalAddNoOverflowCheck.class,
          DecimalDivideWithOverflowCheck.class,
          KnownFloatingPointNormalized.class,
          NormalizeNaNAndZero.class,
          Least.class,
          Greatest.class,
          GetStructField.class,
          AggregateExpression.class,
          DeclarativeAggregate.class);

  private Unshared() {}

  /** The expressions, or copies made as a task's are, unless none of their parts can have state. */
  public static <T> List<T> copyOf(List<T> expressions) {
    return expressions.stream()
            .anyMatch(each -> ((Expression) each).exists(part -> !isStateless(part)))
        ? new Parcel<List<T>>(new ArrayList<>(expressions)).open()
        : expressions;
  }

  public static Expression copyOf(Expression expression) {
    return copyOf(List.of(expression)).get(0);
  }

  private static boolean isStateless(Expression part) {
    return part instanceof Cast cast
        ? cast.dataType() instanceof NumericType && cast.child().dataType() instanceof NumericType
        : STATELESS.stream().anyMatch(kind -> kind.isInstance(part));
  }
}
