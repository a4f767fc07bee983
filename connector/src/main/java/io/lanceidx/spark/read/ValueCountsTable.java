package io.lanceidx.spark.read;

import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The partial rows of a query that the optimizer rule has planned, as a table for Spark to read.
 */
public final class ValueCountsTable implements SupportsRead {
  private final AggregateScan scan;

  public ValueCountsTable(AggregatePushdown pushdown) {
    this.scan = new AggregateScan(pushdown);
  }

  public AggregatePushdown pushdown() {
    return scan.pushdown();
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return () -> scan;
  }

  @Override
  public String name() {
    return pushdown().read().snapshot().table().location().uri();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 requires it.
  public StructType schema() {
    return scan.readSchema();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }
}
