package io.lanceidx.spark.analysis;

import io.lanceidx.spark.catalog.NamespaceCatalog;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.Redaction;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;

/** What a {@code CREATE} or {@code REPLACE} says of the table besides its columns. */
record NewTableSpec(V2CreateTablePlan statement, TableSpecBase spec) {
  /** Empty for any other plan. */
  static Optional<NewTableSpec> of(LogicalPlan plan) {
    return plan instanceof V2CreateTablePlan create
        ? IntStream.range(0, plan.productArity())
            .filter(at -> plan.productElement(at) instanceof TableSpecBase)
            .mapToObj(at -> new NewTableSpec(create, (TableSpecBase) plan.productElement(at)))
            .findFirst()
        : Optional.empty();
  }

  boolean namesOurSource() {
    return spec.provider()
        .exists(
            provider ->
                provider.equalsIgnoreCase(Options.SOURCE) || provider.startsWith("io.lanceidx."));
  }

  boolean isInOurCatalog() {
    return statement.name() instanceof ResolvedIdentifier name
        && name.catalog() instanceof NamespaceCatalog;
  }

  /**
   * The statement, with what it takes for Spark to hide the secrets among its properties and
   * options.
   */
  LogicalPlan hidingSecrets() {
    LogicalPlan plan = (LogicalPlan) statement;
    if (!(spec instanceof TableSpec resolved) || !(isInOurCatalog() || namesOurSource())) {
      return plan;
    }
    var properties = hiding(resolved.properties());
    var options = hiding(resolved.options());
    return properties.equals(resolved.properties()) && options.equals(resolved.options())
        ? plan
        : PlanCopies.withSettings(plan, resolved, properties, options);
  }

  private static scala.collection.immutable.Map<String, String> hiding(
      scala.collection.immutable.Map<String, String> settings) {
    return Redaction.patternFor(Catalyst.map(settings))
        .map(pattern -> Catalyst.with(settings, Redaction.SETTING, pattern))
        .orElse(settings);
  }
}
