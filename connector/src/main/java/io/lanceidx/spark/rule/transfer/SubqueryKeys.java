package io.lanceidx.spark.rule.transfer;

import io.lanceidx.core.exec.CensusTaker;
import io.lanceidx.core.exec.JoinKeys;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.core.table.Column;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.read.AggregateScan;
import io.lanceidx.spark.read.RowScan;
import io.lanceidx.spark.read.TableRead;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.jspecify.annotations.Nullable;

/**
 * The values that a scalar subquery can have, where it only looks one up in a Lance table: {@code
 * week = (SELECT week FROM days WHERE day = ...)}. Spark has built its scan already.
 */
final class SubqueryKeys {
  private SubqueryKeys() {}

  static Optional<JoinKeys> of(Expression subquery, CensusTaker taker) {
    return subquery instanceof ScalarSubquery scalar && scalar.children().isEmpty()
        ? columnOf(scalar.plan().output().head(), scalar.plan())
            .filter(key -> taker.take(key.rows()))
            .flatMap(key -> taker.keysOf(List.of(key)))
        : Optional.empty();
  }

  private static Optional<CensusTaker.KeyColumn> columnOf(Attribute result, LogicalPlan plan) {
    int position =
        Catalyst.list(plan.output()).stream()
            .map(Attribute::exprId)
            .toList()
            .indexOf(result.exprId());
    if (plan instanceof Project project) {
      return Lineages.plain((Expression) project.projectList().apply(position))
          .flatMap(column -> columnOf(column, project.child()));
    }
    if (plan instanceof RepartitionOperation) {
      return columnOf(result, plan.children().head());
    }
    Scan scan = plan instanceof DataSourceV2ScanRelation built ? built.scan() : null;
    if (scan instanceof RowScan rows) {
      return rows.query().columns().stream()
          .filter(
              column ->
                  column.root().equals(result.name())
                      && rows.read().snapshot().table().column(column.path()).isPresent())
          .findFirst()
          .flatMap(column -> of(rows.read(), rows.query().filter(), column));
    }
    if (scan instanceof AggregateScan groups && groups.readSchema().size() == 1) {
      List<GroupKey> keys = groups.pushdown().query().groupings().get(0).keys();
      return keys.size() == 1 && keys.get(0) instanceof GroupKey.ByValue key
          ? of(groups.pushdown().read(), groups.pushdown().query().filter(), key.column())
          : Optional.empty();
    }
    return Optional.empty();
  }

  private static Optional<CensusTaker.KeyColumn> of(
      TableRead read, @Nullable Filter filter, Column column) {
    return Optional.of(column)
        .filter(any -> read.allowsDriver(filter))
        .map(
            key ->
                new CensusTaker.KeyColumn(
                    read.census().where(Stream.ofNullable(filter).toList()), key));
  }
}
