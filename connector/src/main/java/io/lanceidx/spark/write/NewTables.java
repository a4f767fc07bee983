package io.lanceidx.spark.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.write.Commits;
import io.lanceidx.core.lance.write.FileFormat;
import io.lanceidx.core.lance.write.WriteTarget;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.WriteOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;

/**
 * Turns Spark's columns into those of a Lance table that is yet to be written, or to get more
 * columns.
 */
public final class NewTables {
  private NewTables() {}

  /** A column that forbids NULL in {@code columns} forbids it in the table. */
  public static WriteTarget targetOf(Options options, StructType columns) {
    TableLocation location = options.locationToChange();
    if (columns.fields().length == 0) {
      throw new LanceIdxException(
          "Can't write to Lance table %s: the DataFrame has no columns.".formatted(location));
    }
    FileFormat format =
        WriteOptions.of(options)
            .format()
            .orElseGet(() -> ColumnRefusal.naming(location, () -> NewSchema.formatFor(columns)));
    List<List<String>> key = Commits.requireOverwritable(location);
    Schema schema = schemaOf(location, columns, format);
    return WriteTarget.replacing(location, withPrimaryKey(schema, key), format);
  }

  /** A table that is replaced keeps its primary key, if it keeps those columns. */
  private static Schema withPrimaryKey(Schema schema, List<List<String>> key) {
    List<Field> fields = new ArrayList<>(schema.getFields());
    List<List<String>> names = fields.stream().map(field -> List.of(field.getName())).toList();
    if (names.containsAll(key)) {
      key.stream()
          .map(names::indexOf)
          .forEach(
              at ->
                  fields.set(
                      at,
                      NewSchema.required(
                          NewSchema.carrying(
                              fields.get(at),
                              Map.of("lance-schema:unenforced-primary-key", "true")))));
    }
    return new Schema(fields, schema.getCustomMetadata());
  }

  /** Throws for a name or a type that the format does not take. */
  public static Schema schemaOf(TableLocation table, StructType columns, FileFormat format) {
    return ColumnRefusal.naming(
        table,
        () -> {
          Schema schema = NewSchema.of(columns, format);
          new RowEncoder(
              columns,
              schema,
              NameRule.of(SparkSession.active()),
              format); // It has checks of its own.
          return new Schema(
              IntStream.range(0, columns.size())
                  .mapToObj(
                      at ->
                          columns.fields()[at].nullable()
                              ? schema.getFields().get(at)
                              : NewSchema.required(schema.getFields().get(at)))
                  .toList(),
              schema.getCustomMetadata());
        });
  }

  public static void requireUnpartitioned(Transform[] partitioning) {
    if (partitioning.length > 0) {
      throw new IllegalArgumentException(
          "A Lance table has no partition columns or buckets. Leave out partitionBy and the like, and index those columns with create_index.");
    }
  }
}
