package io.lanceidx.spark.rule.beside;

import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A table that lance-spark reads, under a name that tells EXPLAIN why. */
record LeftAlone(SupportsRead theirs, String reason) implements SupportsRead {
  @Override
  public String name() {
    return "%s (ReadBy: lance-spark, as %s)".formatted(theirs.name(), reason);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return theirs.newScanBuilder(options);
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 requires it.
  public StructType schema() {
    return theirs.schema();
  }

  @Override
  public Transform[] partitioning() {
    return theirs.partitioning();
  }

  @Override
  public Map<String, String> properties() {
    return theirs.properties();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return theirs.capabilities();
  }

  @Override
  public String toString() {
    return name();
  }
}
