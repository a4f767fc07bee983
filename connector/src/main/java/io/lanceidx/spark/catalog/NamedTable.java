package io.lanceidx.spark.catalog;

import io.lanceidx.spark.options.Options;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.jspecify.annotations.Nullable;

/**
 * A table of a catalog. Spark loads it anew for each statement, and finds what {@code CACHE TABLE}
 * has kept only if the loads are equal. Loads of different versions never are: a table has many
 * names and other writers, so Spark can't know when its cache is stale.
 */
public final class NamedTable extends WritableTable {
  public NamedTable(Options options) {
    super(options);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of(TableCatalog.PROP_PROVIDER, Options.SOURCE, TableCatalog.PROP_LOCATION, name());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NamedTable table && wasLoadedLike(table);
  }

  @Override
  public int hashCode() {
    return name().hashCode();
  }
}
