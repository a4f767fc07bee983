package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.Unshared;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InterpretedOrdering;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.jspecify.annotations.Nullable;

/**
 * Spark's projections, expansions, filters, sorts and limits, as steps on a stream of rows.
 * Catalyst's own expressions do all the evaluating.
 */
final class RowSteps {
  private RowSteps() {}

  /** Null for any other kind of node. */
  static @Nullable UnaryOperator<Stream<InternalRow>> of(SparkPlan plan) {
    if (plan instanceof WholeStageCodegenExec
        || plan instanceof InputAdapter
        || plan instanceof ColumnarToRowExec
        || plan instanceof CoalesceExec
        || plan instanceof OneTaskExec
        || plan instanceof JoinFallbackExec) {
      return rows -> rows;
    }
    if (plan instanceof ProjectExec project) {
      return rows -> rows.map(projection(project.projectList(), project.child()));
    }
    if (plan instanceof ExpandExec expand) {
      return rows -> {
        List<UnaryOperator<InternalRow>> forms =
            Catalyst.list(expand.projections()).stream()
                .map(columns -> projection(columns, expand.child()))
                .toList();
        return rows.flatMap(row -> forms.stream().map(form -> form.apply(row)));
      };
    }
    if (plan instanceof FilterExec filter) {
      return rows -> {
        // As in Spark's generated code, no conjunct is evaluated after one that gives NULL.
        List<Expression> tests =
            Catalyst.conjuncts(filter.condition()).stream()
                .map(test -> bind(test, filter.child()))
                .toList();
        return rows.filter(
            row -> tests.stream().allMatch(test -> Boolean.TRUE.equals(test.eval(row))));
      };
    }
    if (plan instanceof SortExec sort) {
      return rows -> rows.sorted(ordering(sort.sortOrder(), sort.child()));
    }
    if (plan instanceof TakeOrderedAndProjectExec top) {
      return rows ->
          rows.sorted(ordering(top.sortOrder(), top.child()))
              .limit(top.limit())
              .skip(top.offset())
              .map(projection(top.projectList(), top.child()));
    }
    // The limit counts the skipped rows too, and is negative where there is only an offset.
    return plan instanceof CollectLimitExec first
        ? rows ->
            rows.limit(first.limit() < 0 ? Long.MAX_VALUE : first.limit()).skip(first.offset())
        : null;
  }

  /** For rows of these columns. Each result is good until the next. */
  static UnsafeProjection toUnsafeRows(List<? extends Attribute> output) {
    List<Expression> fields = new ArrayList<>();
    output.forEach(field -> fields.add(new BoundReference(fields.size(), field.dataType(), true)));
    return InterpretedUnsafeProjection$.MODULE$.createProjection(Catalyst.seq(fields));
  }

  private static InterpretedOrdering ordering(
      scala.collection.Seq<SortOrder> keys, SparkPlan input) {
    return new InterpretedOrdering(
        Catalyst.seq(Unshared.copyOf(Catalyst.list(keys))), input.output());
  }

  private static UnaryOperator<InternalRow> projection(
      scala.collection.Seq<?> columns, SparkPlan input) {
    Expression[] bound =
        Catalyst.list(columns).stream()
            .map(column -> bind((Expression) column, input))
            .toArray(Expression[]::new);
    return row -> {
      GenericInternalRow result = new GenericInternalRow(bound.length);
      for (int field = 0; field < bound.length; field++) {
        result.update(field, InternalRow.copyValue(bound[field].eval(row)));
      }
      return result;
    };
  }

  private static Expression bind(Expression expression, SparkPlan input) {
    List<ExprId> fields = Catalyst.list(input.output()).stream().map(Attribute::exprId).toList();
    return Catalyst.replace(
        Unshared.copyOf(expression),
        part ->
            part instanceof Attribute field
                ? Optional.of(
                    new BoundReference(fields.indexOf(field.exprId()), field.dataType(), true))
                : Optional.empty());
  }
}
