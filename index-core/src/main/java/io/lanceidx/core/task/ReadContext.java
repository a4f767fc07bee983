package io.lanceidx.core.task;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.index.Index;
import io.lanceidx.core.lance.read.DataReader;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.TableVersion;
import java.util.function.Supplier;

/**
 * What the readers of one task share.
 *
 * @param checkCancelled throws once the task should stop; called between units of work
 */
public record ReadContext(
    TableVersion table,
    IndexCache cache,
    ReadMetrics metrics,
    DataReader data,
    Runnable checkCancelled)
    implements AutoCloseable {

  public ReadContext(TableVersion table, IndexCache cache, Runnable checkCancelled) {
    this(table, cache, new ReadMetrics(), new DataReader(table), checkCancelled);
  }

  /** With the JVM's cache, and never cancelled. */
  public ReadContext(TableVersion table) {
    this(table, IndexCache.shared(), () -> {});
  }

  public <V> V cached(IndexCache.Key<V> key, Supplier<V> loader) {
    return cache.get(key, metrics, loader);
  }

  public MemoryBudget memory() {
    return MemoryBudget.of(cache);
  }

  public Index open(IndexBinding binding) {
    return Index.open(table.location(), binding, cache, metrics);
  }

  @Override
  public void close() {
    data.close();
  }
}
