package io.lanceidx.core.plan;

import static io.lanceidx.core.testing.TableBuilder.INT;
import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.lance.manifest.Snapshots;
import io.lanceidx.core.plan.PlanOptions.IndexUse;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.Operator;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PlannerTest {
  private static final Column X = new Column(List.of("x"), ColumnType.Scalar.INT);
  private static final AggregateQuery DISTINCT =
      AggregateQuery.of(Optional.empty(), List.of(new Aggregate.CountDistinct(X)));

  private static Planner planner(Path table, IndexUse use, long cacheBytes) {
    Snapshot snapshot = Snapshots.load(TableLocation.of(table), VersionSelector.LATEST);
    return new Planner(snapshot, new PlanOptions(use, cacheBytes, 8));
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

    QueryPlan plan = planner.plan(DISTINCT).plan();
    assertThat(plan.partitions()).hasSize(1);
    assertThat(plan.routes()).isEqualTo(Map.of(Route.INDEX, 100, Route.SCAN, 1));
    assertThat(plan.notes()).singleElement().asString().contains("x_idx", "1 of 101 fragments");

    QueryPlan rows = planner.plan(new RowQuery(null, List.of(X), RowQuery.NO_LIMIT));
    assertThat(rows.partitions()).hasSizeBetween(1, 8);
    assertThat(rows.fragments()).hasSize(101);
    assertThat(planner.plan(new RowQuery(null, List.of(X), 4)).fragments()).hasSize(2);
  }

  @Test
  void leavesAStoredColumnOfManyTinyFragmentsToSpark() {
    Column y = new Column(List.of("y"), ColumnType.Scalar.INT);
    TableBuilder table =
        TableBuilder.create(column("x", INT), column("y", INT))
            .append(300, 1, row -> new Object[] {row % 10, row})
            .bitmap("x");
    AggregateQuery sum =
        AggregateQuery.of(
            Optional.of(new ValueTest.Compare(X, Operator.EQUAL, Value.of(5))),
            List.of(new Aggregate.Sum(y)));
    assertThat(planner(table.path(), IndexUse.BY_COST, 1 << 30).plan(sum).paysOff()).isFalse();
    table.delete("y >= 100");
    assertThat(planner(table.path(), IndexUse.BY_COST, 1 << 30).plan(sum).paysOff()).isTrue();
  }

  @Test
  void readsTheColumnWhereALargeIndexCostsMore() {
    Path table =
        TableBuilder.create(column("x", INT))
            .append(2_400_000, 600_000, row -> new Object[] {row})
            .bitmap("x")
            .path();
    Filter point = new ValueTest.Compare(X, Operator.EQUAL, Value.of(5));
    AggregateQuery lookup =
        AggregateQuery.of(Optional.of(point), List.of(new Aggregate.CountRows()));

    QueryPlan byCost = planner(table, IndexUse.BY_COST, 1 << 30).plan(DISTINCT).plan();
    assertThat(byCost.routes()).containsOnlyKeys(Route.SCAN);
    assertThat(byCost.notes()).singleElement().asString().contains("cost_based");
    assertThat(planner(table, IndexUse.BY_COST, 1 << 30).plan(lookup).plan().routes())
        .containsOnlyKeys(Route.INDEX);
    assertThat(planner(table, IndexUse.ALWAYS, 1 << 30).plan(DISTINCT).plan().routes())
        .containsOnlyKeys(Route.INDEX);
  }
}
