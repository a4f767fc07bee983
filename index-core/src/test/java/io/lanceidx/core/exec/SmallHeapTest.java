package io.lanceidx.core.exec;

import static io.lanceidx.core.testing.TableBuilder.column;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.aggregate.PartialRow;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.plan.FragmentPushdownPlan;
import io.lanceidx.core.plan.PlanOptions;
import io.lanceidx.core.plan.Planner;
import io.lanceidx.core.plan.PushdownMode;
import io.lanceidx.core.plan.QueryPlan;
import io.lanceidx.core.plan.Verification;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.query.Operator;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.testing.Planned;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.core.value.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.lance.WriteParams;

/** Queries whose keys or masks would not fit, in a JVM with a small heap. */
@Tag("slow")
class SmallHeapTest {
  private static final String HEAP = "-Xmx192m";
  private static final int ROWS = 2_000_000;
  private static final int LONG_KEYS = 200_000;

  @Test
  void answersWithinTheHeap() throws Exception {
    Path unique =
        TableBuilder.create(
                TestTables.newPath("t.lance"),
                new WriteParams.Builder().withEnableStableRowIds(true),
                column("key", TableBuilder.STRING),
                column("a", TableBuilder.INT),
                column("b", TableBuilder.INT))
            .append(ROWS, ROWS / 2, row -> new Object[] {key(row, 32), row % 1000, row % 997})
            .change(
                dataset ->
                    Stream.of("key", "a", "b")
                        .forEach(name -> TableBuilder.defaultBtree(dataset, name)))
            .path();
    Path wide =
        TableBuilder.create(
                column("paged", TableBuilder.STRING), column("posted", TableBuilder.STRING))
            .append(LONG_KEYS, LONG_KEYS, row -> new Object[] {key(row, 1024), key(row, 1024)})
            .change(dataset -> TableBuilder.defaultBtree(dataset, "paged"))
            .bitmap("posted")
            .path();

    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                HEAP,
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Queries.class.getName(),
                unique.toString(),
                wide.toString())
            .redirectErrorStream(true)
            .start();
    List<String> output = new String(child.getInputStream().readAllBytes(), UTF_8).lines().toList();

    assertThat(child.waitFor()).as("%s", output).isZero();
    assertThat(output)
        .contains(
            "point: 1 from the index",
            "point, values compared: 1 from the index",
            "pairs: "
                + IntStream.range(0, ROWS)
                    .filter(row -> row % 1000 == row % 997 && row % 1000 < 500)
                    .count()
                + " from the index",
            "ranges: "
                + IntStream.range(0, ROWS)
                    .filter(row -> row % 1000 > 200 && row % 997 < 800)
                    .count()
                + " by scan",
            "prefix in a btree: 100000 from the index",
            "prefix in a btree, values compared: 100000 from the index",
            "prefix in a bitmap: 100000 by scan",
            "groups: " + LONG_KEYS,
            "complete groups: %d of %d rows".formatted(300 * 997, ROWS / 1000 * 300));
  }

  private static String key(int row, int length) {
    return Integer.toString(10_000_000 + row) + "x".repeat(length - 8);
  }

  /** The child. */
  static final class Queries {
    public static void main(String[] tables) {
      Snapshot unique = Engine.ofJvm().snapshots().latest(TableLocation.of(Path.of(tables[0])));
      Filter point =
          new ValueTest.Compare(named(unique, "key"), Operator.EQUAL, Value.of(key(1_234_567, 32)));
      count("point", unique, point, Verification.AUTO);
      count("point, values compared", unique, point, Verification.VALUES);
      count("pairs", unique, anyOf(unique, 500, Operator.EQUAL, Operator.EQUAL), Verification.AUTO);
      // Each range holds many rows, so their masks can't be compressed.
      count(
          "ranges", unique, anyOf(unique, 100, Operator.GREATER, Operator.LESS), Verification.AUTO);

      Snapshot wide = Engine.ofJvm().snapshots().latest(TableLocation.of(Path.of(tables[1])));
      count("prefix in a btree", wide, prefix(named(wide, "paged")), Verification.AUTO);
      count(
          "prefix in a btree, values compared",
          wide,
          prefix(named(wide, "paged")),
          Verification.VALUES);
      count("prefix in a bitmap", wide, prefix(named(wide, "posted")), Verification.AUTO);
      Grouping byKey = new Grouping(List.of(new GroupKey.ByValue(named(wide, "paged"))), List.of());
      long[] groups = {0};
      run(
          wide,
          new AggregateQuery(null, List.of(byKey), AggregateQuery.Answer.FINAL),
          Verification.AUTO,
          row -> groups[0]++);
      System.out.println("groups: " + groups[0]);
      completeGroups(unique);
      System.exit(0);
    }

    /**
     * They take three times what the operator may hold. They are reported only if it made several
     * passes.
     */
    private static void completeGroups(Snapshot table) {
      Grouping pairs =
          new Grouping(
              List.of(
                  new GroupKey.ByValue(named(table, "a")), new GroupKey.ByValue(named(table, "b"))),
              List.of(Aggregate.COUNT_ROWS));
      Filter some = new ValueTest.Compare(named(table, "a"), Operator.LESS, Value.of(300));
      List<FragmentPushdownPlan> plans =
          table.fragments().stream().map(f -> new FragmentPushdownPlan(f, List.of())).toList();
      LongSummaryStatistics counts = new LongSummaryStatistics();
      try (ReadContext context = new ReadContext(Engine.ofJvm(), table.table())) {
        new IndexedAggregateExec(
                new AggregateQuery(some, List.of(pairs), AggregateQuery.Answer.FINAL),
                plans,
                context)
            .forEachRemaining(row -> counts.accept(((Value.Int64) row.get(2)).value()));
        if (context.metrics().get(Counter.SCAN_FRAGMENTS) > plans.size()) {
          System.out.println(
              "complete groups: %d of %d rows".formatted(counts.getCount(), counts.getSum()));
        }
      }
    }

    private static Filter anyOf(Snapshot table, int pairs, Operator onA, Operator onB) {
      int firstA = onA == Operator.EQUAL ? 0 : 200;
      return Filter.or(
          IntStream.range(0, pairs)
              .mapToObj(
                  n ->
                      Filter.and(
                          List.of(
                              new ValueTest.Compare(named(table, "a"), onA, Value.of(firstA + n)),
                              new ValueTest.Compare(
                                  named(table, "b"),
                                  onB,
                                  Value.of(onB == Operator.EQUAL ? n : 800 - n)))))
              .toList());
    }

    private static Filter prefix(Column column) {
      return new ValueTest.HasText(
          column, ValueTest.HasText.Position.STARTS_WITH, (Value.Bytes) Value.of("101"));
    }

    private static Column named(Snapshot table, String name) {
      return table.table().column(List.of(name)).orElseThrow();
    }

    private static void count(
        String name, Snapshot table, Filter filter, Verification verification) {
      List<Value> count = new ArrayList<>();
      ReadMetrics metrics =
          run(
              table,
              AggregateQuery.of(Optional.of(filter), List.of(Aggregate.COUNT_ROWS)),
              verification,
              row -> count.add(row.get(0)));
      System.out.println(
          name
              + ": "
              + ((Value.Int64) count.get(0)).value()
              + (metrics.get(Counter.SCAN_FRAGMENTS) == 0 ? " from the index" : " by scan"));
    }

    private static ReadMetrics run(
        Snapshot table,
        AggregateQuery query,
        Verification verification,
        Consumer<PartialRow> rows) {
      CostModel costs = new CostModel(MemoryBudget.of(Engine.ofJvm().cache()), 1);
      QueryPlan plan =
          Planned.by(
                  new Planner(
                      Engine.ofJvm(),
                      table,
                      new PlanOptions(
                          PushdownMode.AUTO, PlanOptions.IndexUse.ALWAYS, verification, costs)),
                  query)
              .tasks();
      try (ReadContext context = new ReadContext(Engine.ofJvm(), table.table())) {
        new IndexedAggregateExec(
                new AggregateQuery(
                    query.filter(), query.groupings(), AggregateQuery.Answer.PARTIAL),
                plan.fragments().toList(),
                context)
            .forEachRemaining(rows);
        return context.metrics();
      }
    }
  }
}
