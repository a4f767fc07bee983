package io.lanceidx.spark.analysis;

import io.lanceidx.spark.catalog.NamespaceCatalog;
import io.lanceidx.spark.compat.Catalyst;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.DropView;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.NoopCommand;

/** Our catalogs have no views, and Spark then refuses even {@code DROP VIEW IF EXISTS}. */
final class AbsentViews {
  private AbsentViews() {}

  /** For a statement that has just been parsed. */
  static LogicalPlan ignoringTheirDrop(LogicalPlan plan, SparkSession session) {
    if (!(plan instanceof DropView drop
        && drop.ifExists()
        && drop.child() instanceof UnresolvedIdentifier view)) {
      return plan;
    }
    List<String> name = Catalyst.list(view.nameParts());
    boolean isAbsent =
        !session.sessionState().catalog().isTempView(Catalyst.seq(name))
            && session
                .sessionState()
                .analyzer()
                .CatalogAndIdentifier()
                .unapply(Catalyst.seq(name))
                .exists(found -> found._1() instanceof NamespaceCatalog);
    return isAbsent ? new NoopCommand("DROP VIEW", Catalyst.seq(name)) : plan;
  }
}
