package io.lanceidx.core.exec;

import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.aggregate.PartialRow;
import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.plan.PlanOptions;
import io.lanceidx.core.plan.Planner;
import io.lanceidx.core.plan.PushdownMode;
import io.lanceidx.core.plan.Verification;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.testing.Planned;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.core.value.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Lance keeps a remap record of more than 200 kB in a file. */
class ExternalRemapTest {
  private static final int ROWS = 2_000_000;

  @Test
  void appliesTheMappingAndScansOnceItsFileIsGone() throws IOException {
    Path table =
        TableBuilder.create(column("n", TableBuilder.INT))
            .append(ROWS, ROWS / 2, row -> new Object[] {row % 4})
            .bitmap("n")
            .delete("n = 0")
            .compactDeferringRemap(ROWS)
            .path();
    Path withoutFile = TestTables.copy(table);
    Files.delete(
        withoutFile.resolve(
            "_indices/" + snapshot(table).table().remap().uuid() + "/details.binpb"));

    assertCounts(table, Counter.INDEX_FRAGMENTS);
    assertCounts(withoutFile, Counter.SCAN_FRAGMENTS);
  }

  private static void assertCounts(Path table, Counter route) {
    Snapshot snapshot = snapshot(table);
    Column n = snapshot.table().column(List.of("n")).orElseThrow();
    AggregateQuery query =
        AggregateQuery.of(
            Optional.empty(), List.of(Aggregate.Kind.MIN.of(n), Aggregate.Kind.SUM.of(n)));
    Planner planner =
        new Planner(
            Engine.ofJvm(),
            snapshot,
            new PlanOptions(
                PushdownMode.AUTO,
                PlanOptions.IndexUse.ALWAYS,
                Verification.AUTO,
                new CostModel(new MemoryBudget(4L << 30, 1 << 30), 1)));
    try (ReadContext context = new ReadContext(Engine.ofJvm(), snapshot.table())) {
      PartialRow row =
          new IndexedAggregateExec(
                  query, Planned.by(planner, query).tasks().fragments().toList(), context)
              .next();

      assertThat(List.of(row.get(0), row.get(1)))
          .containsExactly(Value.of(1), Value.of(ROWS / 4 * (1L + 2 + 3)));
      assertThat(context.metrics().get(route)).isEqualTo(snapshot.fragments().size());
    }
  }

  private static Snapshot snapshot(Path table) {
    return Engine.ofJvm().snapshots().latest(TableLocation.of(table));
  }
}
