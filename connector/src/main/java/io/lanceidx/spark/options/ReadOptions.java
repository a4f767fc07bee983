package io.lanceidx.spark.options;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.JoinCosts;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.plan.PlanOptions;
import io.lanceidx.core.plan.PlanOptions.IndexUse;
import io.lanceidx.core.plan.PushdownMode;
import io.lanceidx.core.plan.Verification;
import java.io.Serializable;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * How one query reads, as of the moment when it is planned.
 *
 * @param standsIn whether the table is one of lance-spark's
 * @param batchRows null to size batches by the width of the rows
 * @param cacheBytes null for each JVM's default
 */
public record ReadOptions(
    PushdownMode pushdown,
    IndexUse indexUse,
    Verification verification,
    boolean answersOnDriver,
    boolean standsIn,
    @Nullable Integer batchRows,
    @Nullable Long cacheBytes)
    implements Serializable {

  /** Throws for a bad value, naming the option. */
  public static ReadOptions of(Options given) {
    Map<String, String> options = given.effective();
    IndexUse whenOn =
        OptionValues.isOn(options, Options.COST_BASED) ? IndexUse.BY_COST : IndexUse.ALWAYS;
    String batchSize = options.get(Options.BATCH_SIZE);
    String cacheSize = options.get(Options.CACHE_SIZE);
    return new ReadOptions(
        OptionValues.choice(options, Options.AGGREGATE_PUSHDOWN, PushdownMode.AUTO),
        OptionValues.isOn(options, Options.USE_SCALAR_INDEX) ? whenOn : IndexUse.NEVER,
        OptionValues.choice(options, Options.VERIFY_INDEXES, Verification.AUTO),
        OptionValues.isOn(options, Options.ANSWER_ON_DRIVER),
        options.containsKey(Options.STANDS_IN),
        batchSize == null
            ? null
            : OptionValues.parse(
                Options.BATCH_SIZE, batchSize, "a positive number of rows", OptionValues::positive),
        cacheSize == null
            ? null
            : OptionValues.parse(
                Options.CACHE_SIZE,
                cacheSize,
                "a size such as 512m",
                JavaUtils::byteStringAsBytes));
  }

  /** On the driver. */
  public PlanOptions planOptions() {
    SparkContext spark = SparkSession.active().sparkContext();
    long executorHeap =
        spark.isLocal() ? Runtime.getRuntime().maxMemory() : (long) spark.executorMemory() << 20;
    return new PlanOptions(
        pushdown,
        indexUse,
        verification,
        new CostModel(
            new MemoryBudget(executorHeap, cacheBytesFor(executorHeap)),
            spark.defaultParallelism(),
            spark.isLocal() ? CostModel.Site.DRIVERS_JVM : CostModel.Site.EXECUTORS));
  }

  /** On the driver. */
  public JoinCosts joinCosts() {
    return new JoinCosts(MemoryBudget.of(Engine.ofJvm().cache()), planOptions().costs().memory());
  }

  /** This JVM's engine, with a cache of at least the size that these options ask for. */
  public Engine engine() {
    Engine engine = Engine.ofJvm();
    engine.cache().reserve(cacheBytesFor(Runtime.getRuntime().maxMemory()));
    return engine;
  }

  private long cacheBytesFor(long heapBytes) {
    return cacheBytes == null ? ReadCache.defaultCapacity(heapBytes) : cacheBytes;
  }
}
