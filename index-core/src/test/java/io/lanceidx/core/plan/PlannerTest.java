package io.lanceidx.core.plan;

import static io.lanceidx.core.testing.TableBuilder.INT;
import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.exec.IndexedAggregateExec;
import io.lanceidx.core.plan.PlanOptions.IndexUse;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Literals;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.testing.Planned;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PlannerTest {
  private static final Column X = new Column(List.of("x"), ColumnType.Scalar.INT);
  private static final AggregateQuery DISTINCT =
      AggregateQuery.of(Optional.empty(), List.of(Aggregate.Kind.COUNT_DISTINCT.of(X)));

  private static Planner planner(Path table, IndexUse use, long cacheBytes) {
    Snapshot snapshot = Engine.ofJvm().snapshots().latest(TableLocation.of(table));
    return new Planner(
        Engine.ofJvm(),
        snapshot,
        new PlanOptions(
            PushdownMode.AUTO,
            use,
            Verification.AUTO,
            new CostModel(new MemoryBudget(4 * cacheBytes, cacheBytes), 8)));
  }

  @Test
  void packsSmallFragmentsIntoFewTasksAndSaysWhatIsNotCovered() {
    Path table =
        TableBuilder.create(column("x", INT))
            .append(300, 3, row -> new Object[] {row % 10})
            .bitmap("x")
            .appendValues(1, 2)
            .path();
    Planner planner = planner(table, IndexUse.BY_COST, 1 << 30);

    QueryPlan plan = Planned.by(planner, DISTINCT).tasks();
    assertThat(plan.partitions()).hasSize(1);
    assertThat(plan.routes()).isEqualTo(Map.of(Route.INDEX, 100, Route.SCAN, 1));
    assertThat(plan.notes()).singleElement().asString().contains("x_idx", "1 of 101 fragments");

    QueryPlan rows = planner.plan(new RowQuery(null, List.of(X), RowQuery.NO_LIMIT));
    assertThat(rows.partitions()).hasSizeBetween(1, 8);
    assertThat(rows.fragments()).hasSize(101);
    assertThat(planner.plan(new RowQuery(null, List.of(X), 4)).fragments()).hasSize(2);
  }

  @Test
  void leavesAsManyGroupsAsRowsToSpark() {
    Column y = new Column(List.of("y"), ColumnType.Scalar.INT);
    Path table =
        TableBuilder.create(column("x", INT), column("y", INT))
            .append(600_000, 600_000, row -> new Object[] {row, row % 100})
            .path();
    Planner planner = planner(table, IndexUse.BY_COST, 1 << 30);

    assertThat(planner.plan(AggregateRequest.of(DISTINCT))).isInstanceOf(Strategy.Rows.class);
    for (Aggregate few : List.of(Aggregate.Kind.COUNT_DISTINCT.of(y), Aggregate.Kind.SUM.of(X))) {
      assertThat(
              planner.plan(AggregateRequest.of(AggregateQuery.of(Optional.empty(), List.of(few)))))
          .isInstanceOf(Strategy.Pushed.class);
    }
  }

  @Test
  void boundsTheGroupsOfSegmentsThatShareNoKeyAndOfRowsThatNoneCovers() {
    TableBuilder table =
        TableBuilder.create(column("x", INT)).append(1000, 200, row -> new Object[] {row});
    table.change(
        dataset -> {
          List<org.lance.index.Index> segments = new ArrayList<>();
          for (int fragment = 0; fragment < 4; fragment++) {
            var params =
                org.lance.index.IndexParams.builder()
                    .setScalarIndexParams(org.lance.index.scalar.ScalarIndexParams.create("bitmap"))
                    .build();
            var segment =
                dataset.createIndex(
                    org.lance.index.IndexOptions.builder(
                            List.of("x"), org.lance.index.IndexType.BITMAP, params)
                        .withIndexName("x_idx")
                        .withFragmentIds(List.of(fragment))
                        .build());
            dataset.mergeIndexMetadata(
                segment.uuid().toString(), org.lance.index.IndexType.BITMAP, Optional.empty());
            segments.add(segment);
          }
          dataset.commitExistingIndexSegments("x_idx", "x", segments);
        });

    assertThat(Planned.by(planner(table.path(), IndexUse.BY_COST, 1 << 30), DISTINCT).mostRows())
        .isEqualTo(1000);
    table.delete("x >= 800");
    assertThat(planner(table.path(), IndexUse.BY_COST, 1 << 30).distinctValues(X)).hasValue(800);
  }

  @Test
  void boundsTheKeysOfABtreeWhosePagesEachHoldOneValue() {
    Path table =
        TableBuilder.create(column("x", INT))
            .append(640, 640, row -> new Object[] {row / 64 * 1000})
            .btree("x")
            .path();

    assertThat(Planned.by(planner(table, IndexUse.BY_COST, 1 << 30), DISTINCT).mostRows())
        .isEqualTo(10);
  }

  @Test
  void planningChangesNothingAndASecondRunDecodesTheBitmap() {
    Path table =
        TableBuilder.create(column("x", INT))
            .append(1000, 500, row -> new Object[] {row % 50})
            .bitmap("x")
            .path();
    AggregateQuery sum = AggregateQuery.of(Optional.empty(), List.of(Aggregate.Kind.SUM.of(X)));
    Planner planner = planner(table, IndexUse.BY_COST, 1 << 30);

    QueryPlan plan = Planned.by(planner, sum).tasks();
    assertThat(plan.indexes()).hasToString("[x_idx by postings then ordinals (checked)]");
    assertThat(Planned.by(planner, sum).tasks()).isEqualTo(plan);
    assertThat(Planned.by(planner, DISTINCT).tasks().indexes())
        .hasToString("[x_idx by postings (checked)]");

    List<Long> misses = new ArrayList<>();
    for (int run = 0; run < 3; run++) {
      try (ReadContext context =
          new ReadContext(
              Engine.ofJvm(), Engine.ofJvm().snapshots().latest(TableLocation.of(table)).table())) {
        assertThat(new IndexedAggregateExec(sum, plan.fragments().toList(), context).next().get(0))
            .isEqualTo(Value.of(24_500));
        misses.add(context.metrics().get(ReadMetrics.Counter.CACHE_MISSES));
      }
    }
    assertThat(misses.subList(1, 3))
        .as("the decoded index is made by the second run")
        .containsExactly(1L, 0L);
  }

  @Test
  void plansALateQueryAgainWithItsKeys() {
    Path table =
        TableBuilder.create(column("x", INT))
            .append(40_000, 10_000, row -> new Object[] {row})
            .zoneMap("x")
            .path();
    Planner planner = planner(table, IndexUse.BY_COST, 1 << 30);
    Strategy.Pushed planned =
        (Strategy.Pushed)
            planner.plan(
                AggregateRequest.of(
                    AggregateQuery.of(
                        Optional.of(new ValueTest.Late(X, 0, 2, "late")),
                        List.of(Aggregate.COUNT_ROWS))));
    Strategy.Pushed bound =
        planner.replan(
            planned,
            AggregateQuery.of(
                Optional.of(new ValueTest.In(X, Literals.of(List.of(Value.of(5), Value.of(7))))),
                List.of(Aggregate.COUNT_ROWS)));

    assertThat(planned.plan().tasks().fragments()).hasSize(4);
    assertThat(bound).hasSameClassAs(planned);
    assertThat(bound.plan().tasks().fragments()).hasSize(1);
  }

  @Test
  void readsTheColumnWhereALargeIndexCostsMore() {
    Path table =
        TableBuilder.create(column("x", INT))
            .append(2_400_000, 600_000, row -> new Object[] {row})
            .bitmap("x")
            .path();

    AggregateQuery sum = AggregateQuery.of(Optional.empty(), List.of(Aggregate.Kind.SUM.of(X)));
    QueryPlan byCost = Planned.by(planner(table, IndexUse.BY_COST, 1 << 30), sum).tasks();
    assertThat(byCost.routes()).containsOnlyKeys(Route.SCAN);
    assertThat(byCost.notes()).singleElement().asString().contains("cost_based");

    assertThat(Planned.by(planner(table, IndexUse.ALWAYS, 1 << 30), sum).tasks().routes())
        .containsOnlyKeys(Route.INDEX);
  }
}
