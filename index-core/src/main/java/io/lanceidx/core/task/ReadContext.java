package io.lanceidx.core.task;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.index.Index;
import io.lanceidx.core.storage.DataReader;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.TableVersion;
import java.util.function.Supplier;

/**
 * What the readers of one task share.
 *
 * @param checkCancelled throws once the task should stop; called between units of work
 */
public record ReadContext(
    Engine engine,
    TableVersion table,
    ReadMetrics metrics,
    DataReader data,
    Runnable checkCancelled)
    implements AutoCloseable {
  public ReadContext(Engine engine, TableVersion table, Runnable checkCancelled) {
    this(engine, table, new ReadMetrics(), engine.storage().reads().data(table), checkCancelled);
  }

  /** It is never cancelled. */
  public ReadContext(Engine engine, TableVersion table) {
    this(engine, table, () -> {});
  }

  public ReadCache cache() {
    return engine.cache();
  }

  public <V> V cached(ReadCache.Key<V> key, Supplier<V> loader) {
    return cache().get(key, metrics, loader);
  }

  public MemoryBudget memory() {
    return MemoryBudget.of(cache());
  }

  public Index open(IndexBinding binding) {
    return Index.open(engine, table.location(), binding, metrics);
  }

  @Override
  public void close() {
    data.close();
  }
}
