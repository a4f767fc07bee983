package io.lanceidx.dev.kernels;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.exec.IndexedAggregateExec;
import io.lanceidx.core.lance.manifest.Snapshots;
import io.lanceidx.core.plan.FragmentPushdownPlan;
import io.lanceidx.core.plan.PlanOptions;
import io.lanceidx.core.plan.Planner;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.query.Operator;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.rows.ReadContext;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.core.value.Value;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** Each benchmark is the smallest query on the corpus that spends its time in one kernel. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Xmx8g", "-XX:+UseParallelGC"})
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
public class Kernels {
  private static final long CACHE_BYTES = 2L << 30;
  private static final List<Aggregate> COUNT = List.of(new Aggregate.CountRows());
  private static final List<Aggregate> PRESENCE = List.of();

  @Param("")
  public String table = "";

  private final IndexCache cache = new IndexCache(CACHE_BYTES);
  private @Nullable Snapshot snapshot;

  @Setup
  public void open() {
    snapshot = Snapshots.load(TableLocation.parse(table, Map.of()), VersionSelector.LATEST);
  }

  @Benchmark
  public void intersectOnePosting(Blackhole sink) {
    run(is("lang", "de"), by(COUNT), cache, sink);
  }

  @Benchmark
  public void unite21Postings(Blackhole sink) {
    Filter high = new ValueTest.Compare(column("score"), Operator.GREATER_OR_EQUAL, Value.of(80));
    run(high, by(COUNT), cache, sink);
  }

  @Benchmark
  public void firstHitOf1000Keys(Blackhole sink) {
    run(null, by(PRESENCE, "label"), cache, sink);
  }

  @Benchmark
  public void count200Keys(Blackhole sink) {
    run(is("split", "train"), by(COUNT, "source"), cache, sink);
  }

  @Benchmark
  public void count101KeysUnderASparseMask(Blackhole sink) {
    run(is("lang", "de"), by(COUNT, "score"), cache, sink);
  }

  @Benchmark
  public void presenceOf100000Keys(Blackhole sink) {
    run(is("split", "test"), by(PRESENCE, "user_id"), cache, sink);
  }

  @Benchmark
  public void count21By1000Groups(Blackhole sink) {
    run(null, by(COUNT, "lang", "label"), cache, sink);
  }

  @Benchmark
  public void coldReadAndVerify21Keys(Blackhole sink) {
    run(is("lang", "de"), by(COUNT), new IndexCache(CACHE_BYTES), sink);
  }

  @Benchmark
  public void coldReadAndDecode100000Keys(Blackhole sink) {
    run(null, by(PRESENCE, "user_id"), new IndexCache(CACHE_BYTES), sink);
  }

  private void run(@Nullable Filter filter, Grouping grouping, IndexCache indexes, Blackhole sink) {
    Snapshot corpus = requireNonNull(snapshot);
    AggregateQuery query = new AggregateQuery(filter, List.of(grouping));
    PlanOptions options = new PlanOptions(PlanOptions.IndexUse.ALWAYS, CACHE_BYTES, 1);
    List<FragmentPushdownPlan> fragments =
        new Planner(corpus, options).plan(query).plan().fragments().toList();
    try (ReadContext context = new ReadContext(corpus.table(), indexes, () -> {})) {
      new IndexedAggregateExec(query, fragments, context).forEachRemaining(sink::consume);
    }
  }

  private Grouping by(List<Aggregate> aggregates, String... columns) {
    return new Grouping(
        Stream.of(columns).<GroupKey>map(name -> new GroupKey.ByValue(column(name))).toList(),
        aggregates);
  }

  private Filter is(String column, String value) {
    return new ValueTest.Compare(column(column), Operator.EQUAL, Value.of(value));
  }

  private Column column(String name) {
    return requireNonNull(snapshot).table().column(List.of(name)).orElseThrow();
  }
}
