package io.lanceidx.spark.analysis;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * What must see a statement before Spark looks up its names. Only the rules for hints come so
 * early.
 */
public final class EarlyRules {
  private EarlyRules() {}

  public static void addTo(SparkSessionExtensions extensions) {
    extensions.injectHintResolutionRule(NamedRelationRule::new);
    extensions.injectHintResolutionRule(
        session ->
            new Rule<>() {
              @Override
              public LogicalPlan apply(LogicalPlan plan) {
                return AbsentViews.ignoringTheirDrop(plan, session);
              }
            });
  }
}
