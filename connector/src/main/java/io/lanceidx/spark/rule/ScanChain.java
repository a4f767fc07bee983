package io.lanceidx.spark.rule;

import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.TableRead;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * A Lance table under projections, filters and repartitions, in terms of the table's own columns.
 */
final class ScanChain {
  /** A chain of withColumn that uses each result twice doubles with every step. */
  private static final int MOST_INLINED_NODES = 10_000;

  private final DataSourceV2Relation relation;
  private final LanceTable table;
  private final Map<ExprId, Expression> aliases = new HashMap<>();
  private final List<Expression> conjuncts = new ArrayList<>();
  private boolean repartitioned;

  private ScanChain(DataSourceV2Relation relation, LanceTable table) {
    this.relation = relation;
    this.table = table;
  }

  static Optional<ScanChain> of(LogicalPlan plan) {
    if (plan instanceof DataSourceV2Relation relation) {
      return relation.table() instanceof LanceTable table
          ? Optional.of(new ScanChain(relation, table))
          : Optional.empty();
    }
    if (plan instanceof Project project) {
      return of(project.child()).filter(chain -> chain.project(project));
    }
    if (plan instanceof Filter filter) {
      return of(filter.child()).map(chain -> chain.filter(filter.condition()));
    }
    if (plan instanceof RepartitionOperation || plan instanceof RebalancePartitions) {
      Optional<ScanChain> below = of(plan.children().head());
      below.ifPresent(chain -> chain.repartitioned = true);
      return below;
    }
    return Optional.empty();
  }

  private boolean project(Project project) {
    for (NamedExpression column : Catalyst.list(project.projectList())) {
      if (column instanceof Alias alias) {
        Expression inlined = inline(alias.child());
        int[] nodes = {0};
        Catalyst.walk(inlined, part -> ++nodes[0] <= MOST_INLINED_NODES);
        if (nodes[0] > MOST_INLINED_NODES || !inlined.deterministic()) {
          return false;
        }
        aliases.put(alias.exprId(), inlined);
      }
    }
    return true;
  }

  private ScanChain filter(Expression condition) {
    Catalyst.walk(
        condition,
        part -> {
          if (!(part instanceof And)) {
            conjuncts.add(inline(part));
          }
          return part instanceof And;
        });
    return this;
  }

  /** An expression on the chain's output, as one on the table's columns. */
  Expression inline(Expression expression) {
    return Catalyst.substitute(expression, aliases);
  }

  DataSourceV2Relation relation() {
    return relation;
  }

  LanceTable table() {
    return table;
  }

  /** The conditions that its rows meet, in the order in which Spark would test them. */
  List<Expression> conjuncts() {
    return conjuncts;
  }

  /** Spark's own pushdown does not look through a repartition. */
  boolean isRepartitioned() {
    return repartitioned;
  }

  TableRead read() {
    return table.read(relation.options());
  }
}
