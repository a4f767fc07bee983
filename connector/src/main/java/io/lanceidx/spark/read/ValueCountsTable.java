package io.lanceidx.spark.read;

import io.lanceidx.core.cost.SmallWork;
import io.lanceidx.core.plan.AggregatePlan;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * The partial rows of a query that the optimizer rule has planned, as a table for Spark to read.
 */
public final class ValueCountsTable implements SupportsRead {
  private final String name;
  private final AggregateScan scan;

  public ValueCountsTable(
      AggregatePushdown pushdown, PartialLayout layout, @Nullable LateBinding late) {
    this.name = pushdown.read().snapshot().table().location().uri();
    this.scan = new AggregateScan(pushdown, layout, late);
  }

  public AggregatePlan plan() {
    return scan.plan();
  }

  public Optional<SmallWork> smallWork() {
    return scan.smallWork();
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return () -> scan;
  }

  @Override
  public String name() {
    return name;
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
