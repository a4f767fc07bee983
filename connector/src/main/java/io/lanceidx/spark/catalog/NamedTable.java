package io.lanceidx.spark.catalog;

import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.TableProperties;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.jspecify.annotations.Nullable;

/**
 * A table of a catalog. Spark loads it anew for each statement, and finds what {@code CACHE TABLE}
 * has kept only if the loads are equal. Loads of different versions never are: a table has many
 * names and other writers, so Spark can't know when its cache is stale.
 */
public final class NamedTable extends WritableTable {
  private final boolean isPlacedByName;

  /** For a catalog in which a table's name says where it lies. */
  public NamedTable(Options options) {
    this(options, true);
  }

  private NamedTable(Options options, boolean isPlacedByName) {
    super(options);
    this.isPlacedByName = isPlacedByName;
  }

  /** For a catalog that was told the table's {@code LOCATION}. */
  static NamedTable located(Options options) {
    return new NamedTable(options, false);
  }

  /**
   * {@code SHOW CREATE TABLE} prints the provider as it is, and the location unless that is
   * managed.
   */
  @Override
  public Map<String, String> properties() {
    Map<String, String> all = TableProperties.shownOf(storedProperties());
    all.put(TableCatalog.PROP_PROVIDER, "`" + Options.SOURCE + "`");
    all.put(TableCatalog.PROP_LOCATION, name());
    if (isPlacedByName) {
      all.put(TableCatalog.PROP_IS_MANAGED_LOCATION, "true");
    }
    return all;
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
