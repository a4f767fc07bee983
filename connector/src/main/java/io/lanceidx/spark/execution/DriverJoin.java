package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.Catalyst;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.CartesianProductExec;
import org.apache.spark.sql.execution.joins.HashJoin;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.jspecify.annotations.Nullable;

/**
 * Any of Spark's joins with no task. It holds one side in a hash table, and keeps the order of the
 * side that Spark's own operator would stream.
 */
record DriverJoin(BaseJoinExec join, boolean holdsLeft) {
  private static final class Held {
    final InternalRow row;
    boolean matched;

    Held(InternalRow row) {
      this.row = row;
    }
  }

  static Optional<DriverJoin> of(SparkPlan plan) {
    if (!(plan instanceof BaseJoinExec join)
        || (plan instanceof BroadcastHashJoinExec hash && hash.isNullAwareAntiJoin())
        || !join.leftKeys().forall(Interpreted::isKey)) {
      return Optional.empty();
    }
    JoinType type = join.joinType();
    boolean givesBoth =
        type instanceof InnerLike
            || Set.of(LeftOuter$.MODULE$, RightOuter$.MODULE$, FullOuter$.MODULE$).contains(type);
    boolean known =
        givesBoth
            || type instanceof ExistenceJoin
            || type == LeftSemi$.MODULE$
            || type == LeftAnti$.MODULE$;
    if (plan instanceof BroadcastNestedLoopJoinExec loop) {
      return Optional.of(new DriverJoin(join, loop.buildSide() == BuildLeft$.MODULE$))
          .filter(any -> type instanceof InnerLike);
    }
    if (plan instanceof HashJoin hash) {
      return Optional.of(new DriverJoin(join, givesBoth && hash.buildSide() == BuildLeft$.MODULE$))
          .filter(any -> known);
    }
    return Optional.of(new DriverJoin(join, type == RightOuter$.MODULE$))
        .filter(
            any ->
                known
                    && (plan instanceof SortMergeJoinExec || plan instanceof CartesianProductExec));
  }

  Stream<InternalRow> over(Stream<InternalRow> left, Stream<InternalRow> right, DriverRun run) {
    Interpreted leftKeys = new Interpreted(join.leftKeys(), join.left(), run);
    Interpreted rightKeys = new Interpreted(join.rightKeys(), join.right(), run);
    Interpreted condition =
        new Interpreted(
            Catalyst.list(join.condition().toList()),
            Stream.of(join.left(), join.right())
                .flatMap(side -> Catalyst.list(side.output()).stream())
                .toList(),
            run);
    List<Held> held = (holdsLeft ? left : right).map(row -> new Held(run.keep(row))).toList();
    Map<Object, List<Held>> table = new HashMap<>();
    for (Held each : held) {
      keyOf(holdsLeft ? leftKeys : rightKeys, each.row)
          .ifPresent(key -> table.computeIfAbsent(key, any -> new ArrayList<>(1)).add(each));
    }
    InternalRow heldNulls =
        new GenericInternalRow((holdsLeft ? join.left() : join.right()).output().size());
    InternalRow streamedNulls =
        new GenericInternalRow((holdsLeft ? join.right() : join.left()).output().size());
    Stream<InternalRow> joined =
        (holdsLeft ? right : left)
            .mapMulti(
                (row, out) ->
                    match(
                        row,
                        keyOf(holdsLeft ? rightKeys : leftKeys, row)
                            .map(table::get)
                            .orElse(List.of()),
                        condition,
                        heldNulls,
                        out,
                        run));
    // The second part starts only once all matches are known.
    return keepsUnmatched(holdsLeft)
        ? Stream.concat(
            joined.map(run::keep).toList().stream(),
            held.stream().filter(each -> !each.matched).map(each -> pair(streamedNulls, each.row)))
        : joined;
  }

  private void match(
      InternalRow row,
      List<Held> candidates,
      Interpreted condition,
      InternalRow heldNulls,
      Consumer<InternalRow> out,
      DriverRun run) {
    JoinType type = join.joinType();
    boolean onlyLooks =
        type == LeftSemi$.MODULE$ || type == LeftAnti$.MODULE$ || type instanceof ExistenceJoin;
    boolean matched = false;
    for (int i = 0; i < candidates.size() && !(matched && onlyLooks); i++) {
      run.checkTime();
      InternalRow both = pair(row, candidates.get(i).row);
      if (condition.allHold(both)) {
        matched = true;
        candidates.get(i).matched = true;
        if (!onlyLooks) {
          out.accept(both);
        }
      }
    }
    if (type instanceof ExistenceJoin) {
      out.accept(new JoinedRow(row, new GenericInternalRow(new Object[] {matched})));
    } else if (onlyLooks && matched == (type == LeftSemi$.MODULE$)) {
      out.accept(row);
    } else if (!matched && keepsUnmatched(!holdsLeft)) {
      out.accept(pair(row, heldNulls));
    }
  }

  private boolean keepsUnmatched(boolean left) {
    return join.joinType() == FullOuter$.MODULE$
        || join.joinType() == (left ? LeftOuter$.MODULE$ : RightOuter$.MODULE$);
  }

  private InternalRow pair(InternalRow streamed, InternalRow held) {
    return holdsLeft ? new JoinedRow(held, streamed) : new JoinedRow(streamed, held);
  }

  /** A key with a NULL matches nothing. Spark has rewritten those of {@code <=>}. */
  private static Optional<Object> keyOf(Interpreted keys, InternalRow row) {
    @Nullable Object[] values = keys.values(row);
    return Arrays.asList(values).contains(null)
        ? Optional.empty()
        : Optional.of(Interpreted.keyOf(values));
  }
}
