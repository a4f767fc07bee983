package io.lanceidx.spark.rule.driver;

import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.spark.read.AggregateScan;
import io.lanceidx.spark.rule.catalyst.Catalyst;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InterpretedOrdering;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.jspecify.annotations.Nullable;

/**
 * The projections, filters, sorts and limits above a small scan, as steps on its rows. Catalyst's
 * own expressions do all the evaluating.
 *
 * @param bind gives the scan its late inputs, if it has any
 */
record DriverSteps(BatchScanExec scan, Runnable bind, UnaryOperator<Stream<InternalRow>> steps) {
  /** Empty if the plan has any other node, or an expression that expects to run in a task. */
  static Optional<DriverSteps> of(SparkPlan plan) {
    if (plan instanceof BatchScanExec scan) {
      return scan.scan() instanceof AggregateScan small && small.fitsDriver()
          ? Optional.of(new DriverSteps(scan, () -> {}, rows -> rows))
          : Optional.empty();
    }
    if (plan instanceof LateInputsExec late) {
      return of(late.children().head())
          .map(below -> new DriverSteps(below.scan(), late::bind, below.steps()));
    }
    UnaryOperator<Stream<InternalRow>> step = stepOf(plan);
    return step == null
        ? Optional.empty()
        : of(plan.children().head())
            .filter(below -> plan.expressions().forall(DriverSteps::runsAnywhere))
            .map(
                below ->
                    new DriverSteps(
                        below.scan(), below.bind(), rows -> step.apply(below.steps().apply(rows))));
  }

  /** The plan's rows. Empty if the work outruns the driver's budget. */
  Optional<List<InternalRow>> run() {
    bind.run();
    return ((AggregateScan) scan.scan())
        .answerHere()
        .map(
            answer -> {
              report(answer);
              return steps.apply(answer.rows().stream()).toList();
            });
  }

  /** The scan's node shows the metrics, as it would after a task. */
  private void report(AggregateScan.Answer answer) {
    Map<String, Long> counts = new HashMap<>(Map.of("numOutputRows", (long) answer.rows().size()));
    Arrays.stream(Counter.values())
        .forEach(counter -> counts.put(counter.key(), answer.metrics().get(counter)));
    List<SQLMetric> metrics = new ArrayList<>();
    counts.forEach(
        (name, count) -> {
          SQLMetric metric = scan.metrics().apply(name);
          metric.add(count.longValue());
          metrics.add(metric);
        });
    SparkContext spark = scan.sparkContext();
    SQLMetrics.postDriverMetricUpdates(
        spark, spark.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()), Catalyst.seq(metrics));
  }

  private static @Nullable UnaryOperator<Stream<InternalRow>> stepOf(SparkPlan plan) {
    if (plan instanceof WholeStageCodegenExec
        || plan instanceof InputAdapter
        || plan instanceof CoalesceExec
        || plan instanceof OneTaskExec) {
      return rows -> rows;
    }
    if (plan instanceof ProjectExec project) {
      return rows -> project(rows, project.projectList(), project.child());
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
      return rows -> rows.sorted(new InterpretedOrdering(sort.sortOrder(), sort.child().output()));
    }
    if (plan instanceof TakeOrderedAndProjectExec top) {
      return rows ->
          project(
              rows.sorted(new InterpretedOrdering(top.sortOrder(), top.child().output()))
                  .limit(top.limit())
                  .skip(top.offset()),
              top.projectList(),
              top.child());
    }
    // The limit counts the skipped rows too, and is negative where there is only an offset.
    return plan instanceof CollectLimitExec first
        ? rows ->
            rows.limit(first.limit() < 0 ? Long.MAX_VALUE : first.limit()).skip(first.offset())
        : null;
  }

  private static boolean runsAnywhere(Expression expression) {
    Expression evaluated = expression instanceof SortOrder order ? order.child() : expression;
    return Catalyst.isPure(evaluated)
        && !evaluated.exists(part -> part instanceof UserDefinedExpression);
  }

  private static Stream<InternalRow> project(
      Stream<InternalRow> rows,
      scala.collection.Seq<? extends NamedExpression> columns,
      SparkPlan input) {
    Expression[] bound =
        Catalyst.list(columns).stream()
            .map(column -> bind((Expression) column, input))
            .toArray(Expression[]::new);
    return rows.map(
        row -> {
          GenericInternalRow result = new GenericInternalRow(bound.length);
          for (int field = 0; field < bound.length; field++) {
            result.update(field, InternalRow.copyValue(bound[field].eval(row)));
          }
          return result;
        });
  }

  static Expression bind(Expression expression, SparkPlan input) {
    List<ExprId> fields = Catalyst.list(input.output()).stream().map(Attribute::exprId).toList();
    return Catalyst.replace(
        expression,
        part ->
            part instanceof Attribute field
                ? Optional.of(
                    new BoundReference(fields.indexOf(field.exprId()), field.dataType(), true))
                : Optional.empty());
  }
}
