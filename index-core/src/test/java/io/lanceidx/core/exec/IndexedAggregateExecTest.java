package io.lanceidx.core.exec;

import static io.lanceidx.core.testing.TableBuilder.INT;
import static io.lanceidx.core.testing.TableBuilder.STRING;
import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.aggregate.DistinctValues;
import io.lanceidx.core.aggregate.PartialRow;
import io.lanceidx.core.aggregate.PartialState;
import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.cost.CheckDepth;
import io.lanceidx.core.cost.Kernel;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.plan.FragmentPushdownPlan;
import io.lanceidx.core.plan.IndexAccess;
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
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The operator, built by hand: no Spark and no planner. */
class IndexedAggregateExecTest {
  private static final Column LANG = new Column(List.of("lang"), ColumnType.Scalar.STRING);
  private static final Column ID = new Column(List.of("id"), ColumnType.Scalar.INT);
  private static final Aggregate COUNT = Aggregate.COUNT_ROWS;
  private static final Filter GERMAN = new ValueTest.Compare(LANG, Operator.EQUAL, Value.of("de"));
  private static final List<String> LANGS = Arrays.asList("en", "de", "de", null, "fr");

  /** 100 rows: 20 of en, 40 of de, 20 NULL and 20 of fr. */
  private static TableBuilder table(int rowsPerFragment) {
    return TableBuilder.create(column("id", INT), column("lang", STRING))
        .append(100, rowsPerFragment, row -> new Object[] {row, LANGS.get(row % 5)})
        .bitmap("lang");
  }

  @Test
  void countsAllRowsFromTheManifest() {
    Answer answer = run(table(100).delete("id < 10").path(), null, COUNT);
    assertThat(answer.results()).containsExactly(Value.of(90));
    assertThat(answer.metrics().get(Counter.METADATA_FRAGMENTS)).isOne();
    assertThat(answer.metrics().get(Counter.INDEX_BYTES)).isZero();
  }

  @Test
  void countsTheRowsOfAKey() {
    Answer answer = run(table(100).path(), GERMAN, COUNT);
    assertThat(answer.results()).containsExactly(Value.of(40));
    assertThat(answer.metrics().get(Counter.INDEX_FRAGMENTS)).isOne();
  }

  @Test
  void leavesOutDeletedRowsThatMatch() {
    assertThat(run(table(100).delete("id < 10").path(), GERMAN, COUNT).results())
        .containsExactly(Value.of(36));
  }

  @Test
  void countsValuesWithoutNulls() {
    assertThat(run(table(100).path(), null, COUNT, Aggregate.Kind.COUNT_VALUES.of(LANG)).results())
        .containsExactly(Value.of(100), Value.of(80));
  }

  @Test
  void mergesSeveralFragments() {
    Answer answer =
        run(
            table(30).delete("lang = 'fr' OR id = 1").path(),
            Filter.not(GERMAN),
            COUNT,
            Aggregate.Kind.COUNT_DISTINCT.of(LANG),
            Aggregate.Kind.MAX.of(LANG));
    assertThat(answer.results()).containsExactly(Value.of(20), Value.of(1), Value.of("en"));
    assertThat(((DistinctValues) answer.row().states().get(1)).values())
        .containsExactly(Value.of("en"));
    assertThat(answer.metrics().get(Counter.INDEX_FRAGMENTS)).isEqualTo(4);
  }

  @Test
  void givesARowOfZerosForNoFragments() {
    Path empty = TableBuilder.create(column("lang", STRING)).path();
    assertThat(run(empty, GERMAN, COUNT, Aggregate.Kind.MIN.of(LANG)).results())
        .containsExactly(Value.of(0), Value.ofNull());
  }

  @Test
  void givesTheSameRowOnEveryRoute() {
    Snapshot snapshot = snapshot(table(30).delete("id % 7 = 0").path());
    AggregateQuery query =
        AggregateQuery.of(
            Optional.of(Filter.not(GERMAN)),
            List.of(COUNT, Aggregate.Kind.COUNT_DISTINCT.of(LANG), Aggregate.Kind.MIN.of(LANG)));
    List<FragmentPushdownPlan> indexed = plans(snapshot);
    List<FragmentPushdownPlan> mixed = new ArrayList<>(indexed);
    mixed.set(1, new FragmentPushdownPlan(indexed.get(1).fragment(), List.of()));

    Answer answer = run(snapshot, query, mixed);
    assertThat(answer.results()).isEqualTo(run(snapshot, query, indexed).results());
    assertThat(answer.metrics().get(Counter.INDEX_FRAGMENTS)).isEqualTo(3);
    assertThat(answer.metrics().get(Counter.SCAN_FRAGMENTS)).isOne();
  }

  @Test
  void refusesAnAggregateThatItsIndexCannotAnswer() {
    Snapshot snapshot = snapshot(TestTables.lance("py038_types"));
    Column tags = snapshot.table().column(List.of("tags")).orElseThrow();
    AggregateQuery query =
        AggregateQuery.of(Optional.empty(), List.of(Aggregate.Kind.COUNT_DISTINCT.of(tags)));
    try (ReadContext context = new ReadContext(Engine.ofJvm(), snapshot.table())) {
      assertThatThrownBy(() -> new IndexedAggregateExec(query, plans(snapshot), context))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("tags_idx", "COUNT(DISTINCT tags)", "label_list");
    }
  }

  @Test
  void refusesAnAggregateOfTheWrongType() {
    assertThatThrownBy(() -> run(table(100).path(), null, Aggregate.Kind.SUM.of(LANG)))
        .hasMessage("SUM(lang) does not take a column of type string.");
  }

  @Test
  void holdsEachOfManyDistinctValuesOnce() {
    Path table =
        TableBuilder.create(column("id", INT))
            .append(300_000, 75_000, row -> new Object[] {row % 100_000})
            .bitmap("id")
            .path();
    Answer answer = run(table, null, Aggregate.Kind.COUNT_DISTINCT.of(ID));
    assertThat(((DistinctValues) answer.row().states().get(0)).values()).hasSize(100_000);
  }

  @Test
  void findsCombinationsThatTheLeadingFragmentsLack() {
    Snapshot snapshot =
        snapshot(
            TestTables.withoutData(
                TableBuilder.create(column("id", INT), column("lang", STRING))
                    .append(
                        400,
                        10,
                        row -> new Object[] {row == 399 ? 2 : row % 2, row < 390 ? "en" : "de"})
                    .bitmap("id", "lang")
                    .delete("id = 0 AND lang = 'de'")
                    .path()));
    Grouping byLang =
        new Grouping(
            List.of(new GroupKey.ByValue(LANG)), List.of(Aggregate.Kind.COUNT_DISTINCT.of(ID)));
    Map<Value, Set<Value>> ids = new HashMap<>();
    try (ReadContext context = new ReadContext(Engine.ofJvm(), snapshot.table())) {
      new IndexedAggregateExec(
              new AggregateQuery(null, List.of(byLang), AggregateQuery.Answer.FINAL),
              plans(snapshot),
              context)
          .forEachRemaining(
              row -> ids.put(row.get(0), ((DistinctValues) row.states().get(0)).values()));
    }
    assertThat(ids)
        .isEqualTo(
            Map.of(
                Value.of("en"),
                Set.of(Value.of(0), Value.of(1)),
                Value.of("de"),
                Set.of(Value.of(1), Value.of(2))));
  }

  @Test
  void readsOnlyThePostingsThatItNeeds() {
    Snapshot snapshot =
        snapshot(
            TableBuilder.create(column("id", INT))
                .append(100_000, 50_000, row -> new Object[] {row % 200})
                .bitmap("id")
                .path());
    Filter one = new ValueTest.Compare(ID, Operator.EQUAL, Value.of(7));
    long whole = bytesRead(snapshot, null, Aggregate.Kind.SUM.of(ID));
    assertThat(bytesRead(snapshot, one, COUNT)).isLessThan(whole / 20);
    assertThat(bytesRead(snapshot, Filter.not(one), COUNT)).isLessThan(whole / 20);
    assertThat(bytesRead(snapshot, null, Aggregate.Kind.COUNT_VALUES.of(ID)))
        .isLessThan(whole / 20);
    assertThat(bytesRead(snapshot, null, Aggregate.Kind.MAX.of(ID))).isLessThan(whole / 20);
  }

  @Test
  void readsOnlyTheBtreePagesInRange() {
    Snapshot snapshot =
        snapshot(
            TableBuilder.create(column("id", INT))
                .append(50_000, 25_000, row -> new Object[] {row})
                .btree("id")
                .path());
    Filter range =
        Filter.and(
            List.of(
                new ValueTest.Compare(ID, Operator.GREATER, Value.of(20_000)),
                new ValueTest.Compare(ID, Operator.LESS, Value.of(20_100))));
    long whole = bytesRead(snapshot, null, Aggregate.Kind.SUM.of(ID));
    assertThat(bytesRead(snapshot, range, COUNT)).isLessThan(whole / 20);
    assertThat(bytesRead(snapshot, null, Aggregate.Kind.MIN.of(ID))).isLessThan(whole / 20);
  }

  private static long bytesRead(Snapshot snapshot, Filter filter, Aggregate aggregate) {
    AggregateQuery query = AggregateQuery.of(Optional.ofNullable(filter), List.of(aggregate));
    return run(snapshot, query, plans(snapshot, CheckDepth.NONE))
        .metrics()
        .get(Counter.INDEX_BYTES);
  }

  private record Answer(PartialRow row, ReadMetrics metrics) {
    List<Value> results() {
      return row.states().stream().map(PartialState::result).toList();
    }
  }

  /** Runs on a copy that has no data files. */
  private static Answer run(Path table, Filter filter, Aggregate... aggregates) {
    Snapshot snapshot = snapshot(TestTables.withoutData(table));
    AggregateQuery query = AggregateQuery.of(Optional.ofNullable(filter), List.of(aggregates));
    return run(snapshot, query, plans(snapshot));
  }

  private static Answer run(
      Snapshot snapshot, AggregateQuery query, List<FragmentPushdownPlan> plans) {
    try (ReadContext context =
        new ReadContext(Engine.ofJvm().with(new ReadCache(64 << 20)), snapshot.table(), () -> {})) {
      List<PartialRow> rows = new ArrayList<>();
      new IndexedAggregateExec(query, plans, context).forEachRemaining(rows::add);
      assertThat(rows).hasSize(1);
      return new Answer(rows.get(0), context.metrics());
    }
  }

  private static Snapshot snapshot(Path table) {
    return Engine.ofJvm().snapshots().latest(TableLocation.of(table));
  }

  /** Every fragment, bound to every index. */
  private static List<FragmentPushdownPlan> plans(Snapshot snapshot) {
    return plans(snapshot, CheckDepth.LISTING);
  }

  private static List<FragmentPushdownPlan> plans(Snapshot snapshot, CheckDepth check) {
    List<IndexAccess> bindings =
        snapshot.segments().stream()
            .flatMap(s -> s.binding().toOptional().stream())
            .map(binding -> new IndexAccess(binding, Kernel.POSTINGS, check))
            .toList();
    return snapshot.fragments().stream().map(f -> new FragmentPushdownPlan(f, bindings)).toList();
  }
}
