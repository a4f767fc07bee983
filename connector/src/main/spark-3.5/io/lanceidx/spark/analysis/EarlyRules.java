package io.lanceidx.spark.analysis;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkSqlParser;

/**
 * What must see a statement before Spark looks up its names. On Spark 3.5 only a parser comes so
 * early.
 */
public final class EarlyRules {
  private EarlyRules() {}

  /** Another extension's parser is left alone, since that extension may look for its class. */
  public static void addTo(SparkSessionExtensions extensions) {
    extensions.injectParser(
        (session, parser) ->
            parser.getClass() != SparkSqlParser.class
                ? parser
                : new SparkSqlParser() {
                  @Override
                  public LogicalPlan parsePlan(String text) {
                    return AbsentViews.ignoringTheirDrop(super.parsePlan(text), session);
                  }
                });
  }
}
