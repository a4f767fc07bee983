package io.lanceidx.spark.execution;

import io.lanceidx.core.exec.JoinKeys;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.KeyBits;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.CustomExec;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.convert.SparkValues;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;

/** Runs a {@link KeyedJoin}. */
public final class KeyedJoinExec extends CustomExec {
  private static final long serialVersionUID = 1L;

  private final KeyedJoin.Rest rest;

  public KeyedJoinExec(SparkPlan source, KeyedJoin.Rest rest) {
    super(source, rest);
    this.rest = rest;
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return rest.output;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    KeptRows source = KeptRows.of(child());
    return Catalyst.rowsOf(session(), rest.with(source, filterBy(source)));
  }

  /** Empty if the keys are too many for the driver. */
  private Optional<Filter> filterBy(KeptRows source) {
    List<Expression> values = rest.keys.stream().map(KeyedJoin.Key::value).toList();
    return BoundedCollect.of(
            source.projected(values), rest.read.options().joinCosts().mostDimensionBytes())
        .filter(rows -> rows.size() <= KeyBits.MOST_KEYS)
        .map(
            rows ->
                Filter.and(
                    IntStream.range(0, values.size()).mapToObj(key -> testOf(key, rows)).toList()));
  }

  private Filter testOf(int position, List<InternalRow> rows) {
    KeyedJoin.Key key = rest.keys.get(position);
    DataType type = key.value().dataType();
    ColumnType own = SparkTypes.orderedOf(type).orElseThrow();
    Filter present =
        JoinKeys.of(
                key.column().type(),
                rows.stream()
                    .filter(row -> !row.isNullAt(position))
                    .map(row -> SparkValues.fromCatalyst(row.get(position, type), own)))
            .testOf(key.column());
    return key.matchesNull() && rows.stream().anyMatch(row -> row.isNullAt(position))
        ? Filter.or(List.of(new ValueTest.IsNull(key.column()), present))
        : present;
  }
}
