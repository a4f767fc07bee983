package io.lanceidx.spark;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.spark.analysis.EarlyRules;
import io.lanceidx.spark.analysis.SparkCatalogCheck;
import io.lanceidx.spark.analysis.StatementRule;
import io.lanceidx.spark.analysis.StreamRule;
import io.lanceidx.spark.compat.PrivateApi;
import io.lanceidx.spark.execution.DriverAnswerRule;
import io.lanceidx.spark.execution.NodePlanner;
import io.lanceidx.spark.execution.OneStageRule;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.Redaction;
import io.lanceidx.spark.rule.ChangeRule;
import io.lanceidx.spark.rule.IndexPushdownRule;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.slf4j.LoggerFactory;
import scala.runtime.BoxedUnit;

/**
 * Adds the optimizer rules and the {@code lance-idx} catalog to a session. Spark finds it on the
 * class path; only PySpark 3.5 needs it named in {@code spark.sql.extensions}. Loading it twice
 * does no harm.
 */
public final class LanceIdxExtensions implements SparkSessionExtensionsProvider {
  private static final String CATALOG_SETTING = "spark.sql.catalog." + Options.SOURCE;
  private static final AtomicBoolean LOADED_OR_WARNED = new AtomicBoolean();

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (!LOADED_OR_WARNED.getAndSet(true)) {
      prepareBeside();
    }
    Redaction.coverSecrets();
    if (PrivateApi.PLAN_REWRITES.isUsable()) {
      extensions.injectPreCBORule(session -> new ChangeRule());
      extensions.injectPreCBORule(session -> new IndexPushdownRule());
    }
    extensions.injectPlannerStrategy(session -> new NodePlanner());
    extensions.injectQueryStagePrepRule(session -> new OneStageRule());
    extensions.injectColumnar(session -> new DriverAnswerRule());
    EarlyRules.addTo(extensions);
    extensions.injectResolutionRule(session -> new StreamRule());
    extensions.injectCheckRule(session -> new SparkCatalogCheck());
    extensions.injectResolutionRule(LanceIdxExtensions::registerCatalog);
    return BoxedUnit.UNIT;
  }

  /** Spark has no hook for a catalog, but it builds a session's analyzer before it looks one up. */
  private static Rule<LogicalPlan> registerCatalog(SparkSession session) {
    if (session.conf().getOption(CATALOG_SETTING).isEmpty()) {
      session.conf().set(CATALOG_SETTING, LanceIdxCatalog.class.getName());
    }
    return new StatementRule();
  }

  /** Unpacking the native library takes a second, which passes while Spark starts. */
  private static void prepareBeside() {
    Thread thread =
        new Thread(
            () -> {
              try {
                Engine.ofJvm().storage().reads().prepare();
              } catch (RuntimeException | LinkageError failure) {
                // Spark would end the JVM for an uncaught one, though it may never open a table.
                LoggerFactory.getLogger(LanceIdxExtensions.class)
                    .warn("lance-idx can't load Lance's native library.", failure);
              }
            },
            "lance-idx-loader");
    thread.setDaemon(true);
    thread.start();
  }

  static void warnIfNotLoaded() {
    if (!LOADED_OR_WARNED.getAndSet(true)) {
      Redaction.coverSecrets();
      LoggerFactory.getLogger(LanceIdxExtensions.class)
          .warn(
              "lance-idx's session extension is not loaded, so some aggregates scan columns. Set spark.sql.extensions={}",
              LanceIdxExtensions.class.getName());
    }
  }
}
