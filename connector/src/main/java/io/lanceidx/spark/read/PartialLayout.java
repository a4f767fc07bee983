package io.lanceidx.spark.read;

import io.lanceidx.core.aggregate.IndexAggregateEvaluator;
import io.lanceidx.core.aggregate.PartialRow;
import io.lanceidx.core.query.Aggregate;
import io.lanceidx.core.query.Grouping;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.convert.SparkValues;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * Where the values of partial rows go in Spark's rows. A field that a grouping does not fill is
 * NULL.
 *
 * @param fieldsOfGrouping for each grouping, the field of each of its keys and then of each of its
 *     aggregates. With several groupings, the last field holds the grouping's position.
 * @param spreadFields the row counts that are spread as {@link SpreadCounts} describes
 */
public record PartialLayout(
    ColumnType.Struct fields, List<List<Integer>> fieldsOfGrouping, List<Integer> spreadFields)
    implements Serializable {
  public PartialLayout(ColumnType.Struct fields, List<List<Integer>> fieldsOfGrouping) {
    this(fields, fieldsOfGrouping, List.of());
  }

  /** The layout that Spark expects of a pushed aggregation: the keys, then the aggregates. */
  static PartialLayout of(Grouping grouping) {
    List<ColumnType.Field> fields = new ArrayList<>();
    grouping.keys().forEach(key -> fields.add(new ColumnType.Field(key.toString(), key.type())));
    for (Aggregate aggregate : grouping.aggregates()) {
      ColumnType type = IndexAggregateEvaluator.of(aggregate).resultType();
      fields.add(new ColumnType.Field(aggregate.toString(), type));
    }
    return new PartialLayout(
        new ColumnType.Struct(fields), List.of(IntStream.range(0, fields.size()).boxed().toList()));
  }

  /** For a grouping that has no keys if it has aggregates. */
  PartialLayout spreadingCountsOf(Grouping grouping) {
    List<Aggregate> aggregates = grouping.aggregates();
    return new PartialLayout(
        fields,
        fieldsOfGrouping,
        IntStream.range(0, aggregates.size())
            .filter(field -> aggregates.get(field).equals(Aggregate.COUNT_ROWS))
            .boxed()
            .toList());
  }

  public StructType schema() {
    return SparkTypes.of(fields);
  }

  InternalRow toSpark(PartialRow partial) {
    GenericInternalRow row = new GenericInternalRow(fields.fields().size());
    List<Integer> filled = fieldsOfGrouping.get(partial.grouping());
    for (int position = 0; position < filled.size(); position++) {
      int field = filled.get(position);
      row.update(
          field, SparkValues.toCatalyst(partial.get(position), fields.fields().get(field).type()));
    }
    if (fieldsOfGrouping.size() > 1) {
      row.setInt(row.numFields() - 1, partial.grouping());
    }
    return row;
  }
}
