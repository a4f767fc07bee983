package io.lanceidx.spark.analysis;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.spark.catalog.NamedTable;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Looks up a Lance table's name before Spark does, where Spark would take a table that it has met
 * before.
 *
 * <ul>
 *   <li>Within a query, Spark loads a name once, and ignores the options of all but its first use.
 *       So {@code t EXCEPT t WITH (version = 1)} would read one version twice.
 *   <li>From version 4.1 on, it takes a name's table from {@code CACHE TABLE}, with the columns,
 *       rows and credentials that it had then.
 * </ul>
 */
final class NamedRelationRule extends Rule<LogicalPlan> {
  private final SparkSession session;

  NamedRelationRule(SparkSession session) {
    this.session = session;
  }

  /** What an earlier DataFrame has analyzed stays as it is, and so keeps its own cache. */
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.analyzed()) {
      return plan;
    }
    return plan instanceof UnresolvedRelation name && !name.isStreaming()
        ? resolved(name)
        : plan.mapChildren(this::apply);
  }

  private LogicalPlan resolved(UnresolvedRelation name) {
    boolean hasOptions =
        name.options().keySet().stream().anyMatch(option -> !option.startsWith("__"));
    boolean mayBeCached =
        !session.sharedState().cacheManager().isEmpty()
            && Stream.of("versionAsOf", "timestampAsOf").noneMatch(name.options()::containsKey);
    if (!hasOptions && !mayBeCached) {
      return name;
    }
    LogicalPlan found = hasOptions ? lookUpAlone(name) : lookUp(name);
    if (!(found instanceof SubqueryAlias alias
        && alias.child() instanceof DataSourceV2Relation relation
        && relation.table() instanceof NamedTable)) {
      // A view has been analyzed by now, and need not be again.
      return found.children().exists(View.class::isInstance) ? found : name;
    }
    return mayBeCached ? PlanCopies.withChild(alias, reloaded(relation)) : alias;
  }

  private LogicalPlan lookUp(UnresolvedRelation name) {
    return session.sessionState().analyzer().ResolveRelations().apply(name);
  }

  /** It neither sees the query's other tables, nor is seen by them. */
  @SuppressWarnings("unchecked") // The type of the keys differs between Spark versions.
  private LogicalPlan lookUpAlone(UnresolvedRelation name) {
    var others =
        (scala.collection.mutable.Map<Object, LogicalPlan>)
            (Object) AnalysisContext.get().relationCache();
    var kept = others.toList();
    others.clear();
    try {
      return lookUp(name);
    } finally {
      others.clear();
      kept.foreach(entry -> others.put(entry._1(), entry._2()));
    }
  }

  /**
   * If the table has changed, by another name or another writer, the query then misses the cache.
   */
  @SuppressWarnings("deprecation") // As in LanceTable.
  private LogicalPlan reloaded(DataSourceV2Relation relation) {
    // This session's own instance. Spark's CatalogManager is a class in some versions, and an
    // interface in others.
    List<String> name =
        List.of(relation.catalog().get().name(), "default", relation.identifier().get().name());
    TableCatalog catalog =
        (TableCatalog)
            session
                .sessionState()
                .analyzer()
                .CatalogAndIdentifier()
                .unapply(Catalyst.seq(name))
                .get()
                ._1();
    Table now;
    try {
      now = catalog.loadTable(relation.identifier().get());
    } catch (NoSuchTableException dropped) {
      throw new LanceIdxException(
          "Lance table %s was dropped after it was cached. Run UNCACHE TABLE."
              .formatted(relation.table().name()),
          dropped);
    }
    return now.equals(relation.table())
        ? relation
        : PlanCopies.withTable(
            relation, now, Catalyst.list(DataTypeUtils.toAttributes(now.schema())));
  }
}
