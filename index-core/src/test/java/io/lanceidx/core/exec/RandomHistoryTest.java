package io.lanceidx.core.exec;

import static io.lanceidx.core.exec.Oracle.cell;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.exec.Oracle.Condition;
import io.lanceidx.core.plan.FragmentPushdownPlan;
import io.lanceidx.core.plan.PlanOptions;
import io.lanceidx.core.plan.Planner;
import io.lanceidx.core.plan.PushdownMode;
import io.lanceidx.core.plan.QueryPlan;
import io.lanceidx.core.plan.Verification;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.testing.History;
import io.lanceidx.core.testing.Planned;
import io.lanceidx.core.value.BatchStream;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.WriteParams;

/** Random queries on tables with random pasts, against the {@link Oracle}. */
class RandomHistoryTest {
  private static final long TINY_CACHE_BYTES = 16 << 10;

  @Property(tries = 20, seed = "1", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void answersAfterEveryStep(@ForAll long seed) {
    Random random = new Random(seed);
    History history = History.indexed(random);
    // One cache for all versions, so that an entry that should not outlive a step shows.
    ReadCache cache =
        random.nextInt(4) == 0 ? new ReadCache(TINY_CACHE_BYTES) : Engine.ofJvm().cache();
    for (int step = 0; step < 6; step++) {
      history.step();
      if (random.nextInt(3) == 0) {
        history.optimize();
      }
      new Trial(random, history, cache).run(2);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("slow")
  void answersOnLargeFragmentsWithManyKeysAndATinyCache(boolean stableRowIds) {
    Random random = new Random(7);
    var params = new WriteParams.Builder().withEnableStableRowIds(stableRowIds);
    History history = new History(random, params, 6000, 140_000);
    history.append(140_000, 70_000);
    history.table().bitmap("n", "s").btree("x");
    history.delete();
    new Trial(random, history, new ReadCache(TINY_CACHE_BYTES)).run(2);
    history.compactDeferringRemap();
    history.delete();
    new Trial(random, history, new ReadCache(TINY_CACHE_BYTES)).run(1);
  }

  /** Queries on the table as it is now. */
  private static final class Trial {
    private final Random random;
    private final History history;
    private final ReadCache cache;
    private final Snapshot snapshot;
    private final RandomQueries draw;
    private final Planner planner;

    Trial(Random random, History history, ReadCache cache) {
      this.random = random;
      this.history = history;
      this.cache = cache;
      this.snapshot = Engine.ofJvm().snapshots().latest(TableLocation.of(history.table().path()));
      this.draw = new RandomQueries(random, history, snapshot.table());
      this.planner =
          new Planner(
              Engine.ofJvm(),
              snapshot,
              new PlanOptions(
                  PushdownMode.AUTO,
                  // A large index without a proof would otherwise wait for a second query.
                  snapshot.liveRows() > 10_000
                      ? PlanOptions.IndexUse.ALWAYS
                      : PlanOptions.IndexUse.BY_COST,
                  Verification.AUTO,
                  new CostModel(new MemoryBudget(4L << 30, 1 << 30), 2)));
    }

    void run(int rounds) {
      for (int round = 0; round < rounds; round++) {
        // A scan costs a hundred times what an answer from indexes does, so one ends the round.
        boolean scanned = false;
        for (int query = 0; query < queriesPerRound() && !scanned; query++) {
          scanned =
              aggregate(random.nextInt(5) == 0 ? null : draw.condition(random.nextInt(4))) > 0;
        }
        readRows(draw.condition(random.nextInt(3)));
      }
    }

    private int queriesPerRound() {
      return snapshot.liveRows() > 10_000 ? 5 : 40;
    }

    /** Returns how many fragments were scanned. */
    private long aggregate(Condition where) {
      List<Oracle.Key> keys = draw.upTo(2, draw::key);
      List<Aggregate> aggregates = draw.upTo(3, draw::aggregate);
      Grouping grouping = new Grouping(keys.stream().map(Oracle.Key::key).toList(), aggregates);
      AggregateQuery query =
          new AggregateQuery(
              where == null ? null : where.filter(),
              List.of(grouping),
              AggregateQuery.Answer.FINAL);
      QueryPlan plan = Planned.by(planner, query).tasks();
      Map<List<Value>, List<Value>> groups = new HashMap<>();
      long scanned;
      try (ReadContext context =
          new ReadContext(Engine.ofJvm().with(cache), snapshot.table(), () -> {})) {
        new IndexedAggregateExec(query, plan.fragments().toList(), context)
            .forEachRemaining(
                row -> {
                  List<Value> results =
                      row.states().stream().map(state -> state.result().normalized()).toList();
                  assertThat(groups.put(row.keys(), results)).isNull();
                });
        scanned = context.metrics().get(Counter.SCAN_FRAGMENTS);
      }
      checkRoutes(query, scanned);
      Oracle all = new Oracle(history.rows());
      assertThat(groups)
          .as("%s after %s", query, history)
          .isEqualTo((where == null ? all : all.where(where)).groupBy(keys, aggregates));
      return scanned;
    }

    private void readRows(Condition where) {
      List<Column> columns = List.of(draw.named("id"), draw.column());
      long limit = random.nextInt(4) == 0 ? random.nextInt(20) : RowQuery.NO_LIMIT;
      RowQuery query = new RowQuery(where.filter(), columns, limit);
      OptionalInt batchRows = random.nextBoolean() ? OptionalInt.empty() : OptionalInt.of(50);
      List<FragmentPushdownPlan> plans = planner.plan(query).fragments().toList();
      List<List<Value>> rows = new ArrayList<>();
      try (ReadContext context =
              new ReadContext(Engine.ofJvm().with(cache), snapshot.table(), () -> {});
          BatchStream batches = new RowReadExec(query, plans, batchRows, context)) {
        batches.forEach(
            batch ->
                IntStream.range(0, batch.size())
                    .mapToObj(row -> batch.columns().stream().map(c -> c.get(row)).toList())
                    .forEach(rows::add));
      }
      Set<List<Value>> expected =
          new Oracle(history.rows())
              .where(where).rows().stream()
                  .map(row -> columns.stream().map(c -> Oracle.valueOf(cell(row, c))).toList())
                  .collect(Collectors.toSet());
      int size = (int) Math.min(limit, expected.size());
      assertThat(rows).as("%s after %s", query, history).hasSize(size);
      assertThat(rows.stream().distinct().filter(expected::contains).count())
          .as("right rows of %s after %s", query, history)
          .isEqualTo(size);
    }

    /** A fragment is scanned only if, by the manifest, some column has no index on it. */
    private void checkRoutes(AggregateQuery query, long scanned) {
      List<Column> columns = ColumnUse.of(query).stream().map(ColumnUse::column).toList();
      boolean mayBeStale = columns.stream().map(Column::root).anyMatch(history::mayBeStale);
      long uncovered =
          snapshot.fragments().stream()
              .filter(fragment -> fragment.liveRows() > 0)
              .filter(fragment -> !columns.stream().allMatch(column -> covers(column, fragment)))
              .count();
      assertThat(scanned)
          .as("fragments scanned for %s after %s", query, history)
          .isBetween(uncovered, mayBeStale ? snapshot.fragments().size() : uncovered);
    }

    private boolean covers(Column column, Fragment fragment) {
      return snapshot.segmentsOn(column).stream().anyMatch(segment -> segment.covers(fragment));
    }
  }
}
