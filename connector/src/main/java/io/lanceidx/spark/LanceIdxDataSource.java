package io.lanceidx.spark;

import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.read.LanceTable;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** {@code format("lance-idx")}. */
public final class LanceIdxDataSource implements TableProvider, DataSourceRegister {
  static final String NAME = "lance-idx";

  @Override
  public String shortName() {
    return NAME;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    LanceIdxExtensions.warnIfNotLoaded();
    return LanceTable.open(Options.of(options).refusingForeignTimeTravel()).schema();
  }

  /** Lets a write name a table that does not exist yet. A read checks the columns that it uses. */
  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    if (partitioning.length > 0) {
      throw new IllegalArgumentException("A Lance table has no partition columns or buckets.");
    }
    return LanceTable.withSchema(schema, Options.of(options));
  }
}
