package io.lanceidx.spark.analysis;

import org.apache.spark.sql.SparkSessionExtensions;

/**
 * Spark 3.5 loads a table for each statement, and takes no options in SQL. The build for Spark 4
 * has a rule here.
 */
public final class NamedRelationRule {
  private NamedRelationRule() {}

  public static void addTo(SparkSessionExtensions extensions) {}
}
