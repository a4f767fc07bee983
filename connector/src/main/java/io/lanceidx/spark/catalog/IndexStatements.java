package io.lanceidx.spark.catalog;

import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.upkeep.CreateIndex;
import io.lanceidx.spark.upkeep.DropIndex;
import io.lanceidx.spark.upkeep.Upkeep;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.IndexAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchIndexException;
import org.apache.spark.sql.connector.catalog.index.SupportsIndex;
import org.apache.spark.sql.connector.catalog.index.TableIndex;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import scala.Option;

/** {@code CREATE INDEX} and {@code DROP INDEX} on a Lance table. */
interface IndexStatements extends SupportsIndex {
  Options options();

  @Override
  default void createIndex(
      String name,
      NamedReference[] columns,
      Map<NamedReference, Map<String, String>> columnOptions,
      Map<String, String> properties)
      throws IndexAlreadyExistsException {
    if (columns.length != 1) {
      throw new UnsupportedOperationException(
          "A Lance index is on one column. Create one for each; a query combines them.");
    }
    Map<String, String> settings = new HashMap<>(properties);
    String type = settings.remove(PROP_TYPE);
    if (!CreateIndex.named(
        new Upkeep(SparkSession.active(), options().withThoseOfChange(settings)),
        name,
        List.of(columns[0].fieldNames()),
        type)) {
      throw new IndexAlreadyExistsException(name, name(), Option.empty());
    }
  }

  @Override
  default void dropIndex(String name) throws NoSuchIndexException {
    if (!indexExists(name)) {
      throw new NoSuchIndexException(name, name(), Option.empty());
    }
    DropIndex.run(new Upkeep(SparkSession.active(), options()), name);
  }

  @Override
  default boolean indexExists(String name) {
    return Arrays.stream(listIndexes()).anyMatch(index -> index.indexName().equals(name));
  }

  @Override
  default TableIndex[] listIndexes() {
    Map<String, IndexSegment> byName = new TreeMap<>();
    new Upkeep(SparkSession.active(), options())
        .latest()
        .segments()
        .forEach(segment -> byName.putIfAbsent(segment.name(), segment));
    return byName.values().stream()
        .map(
            index ->
                new TableIndex(
                    index.name(),
                    index.type(),
                    index.column().stream()
                        .map(column -> Expressions.column(column.toString()))
                        .toArray(NamedReference[]::new),
                    Map.of(),
                    new Properties()))
        .toArray(TableIndex[]::new);
  }
}
