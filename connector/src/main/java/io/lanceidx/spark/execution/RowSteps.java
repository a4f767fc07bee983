package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.Catalyst;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection$;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GlobalLimitExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.LocalLimitExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Spark's projections, expansions, filters, sorts and limits, as steps on a stream of rows. */
final class RowSteps {
  interface Step {
    Stream<InternalRow> apply(Stream<InternalRow> rows, DriverRun run);
  }

  private record Sorted(InternalRow keys, InternalRow row) {}

  private RowSteps() {}

  /**
   * Whether one thread that has all rows can skip the node. A shuffle that the user asked for stays
   * one.
   */
  static boolean passesRowsOn(SparkPlan plan) {
    return plan instanceof WholeStageCodegenExec
        || plan instanceof InputAdapter
        || plan instanceof ColumnarToRowExec
        || plan instanceof CoalesceExec
        || plan instanceof OneTaskExec
        || plan instanceof JoinFallbackExec
        || plan instanceof BroadcastExchangeExec
        || plan instanceof WindowGroupLimitExec
        || (plan instanceof ShuffleExchangeExec shuffle
            && shuffle.shuffleOrigin() == ENSURE_REQUIREMENTS$.MODULE$);
  }

  /** Null for any other kind of node. */
  static @Nullable Step of(SparkPlan plan) {
    if (plan instanceof ProjectExec project) {
      return (rows, run) ->
          rows.map(new Interpreted(project.projectList(), project.child(), run)::apply);
    }
    if (plan instanceof ExpandExec expand) {
      return (rows, run) -> {
        List<Interpreted> forms =
            Catalyst.list(expand.projections()).stream()
                .map(columns -> new Interpreted(columns, expand.child(), run))
                .toList();
        return rows.mapMulti((row, out) -> forms.forEach(form -> out.accept(form.apply(row))));
      };
    }
    if (plan instanceof FilterExec filter) {
      return (rows, run) ->
          rows.filter(
              new Interpreted(
                      Catalyst.conjuncts(filter.condition()),
                      Catalyst.list(filter.child().output()),
                      run)
                  ::allHold);
    }
    if (plan instanceof SortExec sort) {
      return (rows, run) -> sorted(rows, sort.sortOrder(), sort.child(), Integer.MAX_VALUE, run);
    }
    if (plan instanceof TakeOrderedAndProjectExec top) {
      return (rows, run) ->
          sorted(rows, top.sortOrder(), top.child(), top.limit(), run)
              .skip(top.offset())
              .map(new Interpreted(top.projectList(), top.child(), run)::apply);
    }
    if (plan instanceof GlobalLimitExec first) {
      return limit(first.limit(), first.offset());
    }
    if (plan instanceof LocalLimitExec first) {
      return limit(first.limit(), 0);
    }
    return plan instanceof CollectLimitExec first ? limit(first.limit(), first.offset()) : null;
  }

  /** The limit counts the skipped rows too, and is negative where there is only an offset. */
  private static Step limit(int limit, int offset) {
    return (rows, run) -> rows.limit(limit < 0 ? Long.MAX_VALUE : limit).skip(offset);
  }

  /** For rows of these columns. Each result is good until the next. */
  static UnsafeProjection toUnsafeRows(List<? extends Attribute> output) {
    List<Expression> fields = new ArrayList<>();
    output.forEach(field -> fields.add(new BoundReference(fields.size(), field.dataType(), true)));
    return InterpretedUnsafeProjection$.MODULE$.createProjection(Catalyst.seq(fields));
  }

  private static Stream<InternalRow> sorted(
      Stream<InternalRow> rows,
      scala.collection.Seq<SortOrder> order,
      SparkPlan input,
      int first,
      DriverRun run) {
    List<SortOrder> keys = Catalyst.list(order);
    Interpreted values =
        new Interpreted(
            keys.stream().map(SortOrder::child).toList(), Catalyst.list(input.output()), run);
    Comparator<Sorted> byKeys =
        IntStream.range(0, keys.size())
            .mapToObj(field -> byField(field, keys.get(field)))
            .reduce(Comparator::thenComparing)
            .orElseGet(() -> Comparator.comparingInt(any -> 0));
    List<Sorted> kept = new ArrayList<>();
    rows.forEachOrdered(
        row -> {
          run.checkTime();
          Sorted next = new Sorted(values.apply(row), row);
          // Once the first rows are sorted, most others come after the last of them.
          if (kept.size() < first || (first > 0 && byKeys.compare(next, kept.get(first - 1)) < 0)) {
            kept.add(next);
            run.keep(row);
            if (kept.size() == first || kept.size() / 2 == first) {
              trim(kept, byKeys, first);
            }
          }
        });
    trim(kept, byKeys, first);
    return kept.stream().map(Sorted::row);
  }

  private static void trim(List<Sorted> rows, Comparator<Sorted> order, int first) {
    rows.sort(order);
    rows.subList(Math.min(first, rows.size()), rows.size()).clear();
  }

  private static Comparator<Sorted> byField(int field, SortOrder key) {
    DataType type = key.dataType();
    Comparator<Object> ascending = TypeUtils.getInterpretedOrdering(type);
    Comparator<Object> values = key.isAscending() ? ascending : ascending.reversed();
    return Comparator.comparing(
        row -> row.keys().get(field, type),
        key.nullOrdering() == NullsFirst$.MODULE$
            ? Comparator.nullsFirst(values)
            : Comparator.nullsLast(values));
  }
}
