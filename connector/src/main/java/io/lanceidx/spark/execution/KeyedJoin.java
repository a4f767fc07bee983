package io.lanceidx.spark.execution;

import io.lanceidx.core.query.Filter;
import io.lanceidx.core.table.Column;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.CustomPlan;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.TableRead;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * The join of a statement's source, its one child, with the Lance table that it changes. The source
 * is computed once, and kept on the executors. The join is planned only then, with a scan of just
 * the rows that have one of the source's keys.
 */
public final class KeyedJoin extends CustomPlan {
  /**
   * One equality of the join.
   *
   * @param value of a source row
   */
  public record Key(Column column, Expression value, boolean matchesNull) {}

  /**
   * All of the join but its source. Spark's rules don't look inside, and tasks get only its
   * columns.
   */
  public static final class Rest implements Serializable {
    private static final long serialVersionUID = 1L;

    final scala.collection.immutable.List<Attribute> output;
    private final transient Join join;
    final transient TableRead read;
    final transient List<Key> keys;
    private final transient DataSourceV2Relation relation;
    private final transient SourceKeys found;
    private final int tableSide;
    private final String description;

    public Rest(
        Join join,
        int tableSide,
        DataSourceV2Relation relation,
        TableRead read,
        List<Key> keys,
        SourceKeys found) {
      this.output = join.output().toList();
      this.join = join;
      this.tableSide = tableSide;
      this.relation = relation;
      this.read = read;
      this.keys = keys;
      this.found = found;
      this.description =
          "%s join with the rows of %s that have the source's keys in %s"
              .formatted(
                  join.joinType().sql(),
                  read.snapshot().table(),
                  keys.stream().map(Key::column).toList());
    }

    /** The join of these rows with those of the table that pass the filter. */
    LogicalPlan with(LogicalPlan source, Optional<Filter> filter) {
      filter.ifPresent(keys -> found.are(keys, read));
      LogicalPlan whole = join.children().apply(tableSide);
      LogicalPlan table = filter.map(keys -> narrowed(whole, keys)).orElse(whole);
      return PlanCopies.withInputs(
          join, tableSide == 0 ? table : source, tableSide == 0 ? source : table, join.condition());
    }

    private LogicalPlan narrowed(LogicalPlan side, Filter filter) {
      return side instanceof DataSourceV2Relation
          ? PlanCopies.withTable(relation, ((LanceTable) relation.table()).where(filter))
          : side.mapChildren(child -> narrowed(child, filter));
    }

    @Override
    public String toString() {
      return description;
    }
  }

  private final Rest rest;

  /** {@code used} has all columns of the source, so that Spark prunes none. */
  public KeyedJoin(scala.collection.Seq<Attribute> used, LogicalPlan source, Rest rest) {
    super(used, source, rest);
    this.rest = rest;
  }

  @Override
  public SparkPlan toPhysical(List<SparkPlan> children) {
    return new KeyedJoinExec(children.get(0), rest);
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return rest.output;
  }

  /** Nothing is known of its rows. */
  @Override
  public Statistics stats() {
    return Catalyst.statistics(Long.MAX_VALUE, 1);
  }
}
