package io.lanceidx.spark.rule.transfer;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.exec.JoinKeys;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.convert.SparkValues;
import io.lanceidx.spark.rule.weighted.LanceLeaves;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * A table of another source below a join. Files take a list of keys as a filter, by which Spark
 * prunes their partitions and row groups.
 */
final class ForeignInput implements JoinInput {
  private static final int MOST_KEYS = 4096;

  private final LogicalPlan relation;
  private final List<Expression> received = new ArrayList<>();

  private ForeignInput(LogicalPlan relation) {
    this.relation = relation;
  }

  static Optional<ForeignInput> of(LogicalPlan leaf) {
    boolean isTable =
        leaf instanceof LogicalRelation
            || leaf instanceof HiveTableRelation
            || (leaf instanceof DataSourceV2Relation && !LanceLeaves.occurIn(leaf));
    return isTable && !leaf.isStreaming() ? Optional.of(new ForeignInput(leaf)) : Optional.empty();
  }

  /** Any other source may send the filter to a server, which has limits of its own. */
  boolean takesKeys() {
    return relation instanceof LogicalRelation files
        && files.relation() instanceof HadoopFsRelation;
  }

  @Override
  public double values() {
    return takesKeys()
        ? (double) ((LogicalRelation) relation).relation().sizeInBytes() / Integer.BYTES
        : 0;
  }

  @Override
  public long likelyKeys(Attribute column) {
    return 0;
  }

  @Override
  public boolean narrow(Attribute column, JoinKeys keys, Object join) {
    ColumnType type = SparkTypes.orderedOf(column.dataType()).orElseThrow();
    if (!takesKeys()
        || keys.listed() == null
        || keys.size() > MOST_KEYS
        || type == ColumnType.Scalar.BINARY) {
      return false;
    }
    List<Object> values =
        keys.listed().sorted().stream()
            .filter(key -> fits(key, type))
            .map(key -> requireNonNull(SparkValues.toCatalyst(key, type)))
            .toList();
    received.add(
        values.isEmpty() ? Literal.FalseLiteral() : new InSet(column, Catalyst.set(values)));
    return true;
  }

  /** The other side's integers may be wider. */
  private static boolean fits(Value key, ColumnType type) {
    return !type.isIntegral()
        || (((Value.Int64) key).value() <= Numbers.greatestOf(type)
            && ((Value.Int64) key).value() >= ~Numbers.greatestOf(type));
  }

  @Override
  public LogicalPlan toPlan() {
    return Catalyst.filtered(relation, received);
  }
}
