package io.lanceidx.spark.write;

import io.lanceidx.core.change.ReplaceTable;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.GivenColumns;
import io.lanceidx.core.storage.NameRule;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.WriteOptions;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.VarcharType;

/**
 * Turns Spark's columns into those of a Lance table that is yet to be written, or to get more rows
 * or columns.
 */
public final class NewTables {
  private NewTables() {}

  /** A column that forbids NULL in {@code columns} forbids it in the table. */
  public static WriteTarget targetOf(Options options, StructType columns) {
    return ReplaceTable.targetAt(
        Engine.ofJvm(),
        options.locationToChange(),
        given(columns),
        WriteOptions.of(options).format());
  }

  /** They find a table's columns as the active session's {@code spark.sql.caseSensitive} says. */
  public static GivenColumns given(StructType columns) {
    Set<String> required =
        Arrays.stream(columns.fields())
            .filter(column -> !column.nullable())
            .map(StructField::name)
            .collect(Collectors.toSet());
    return new GivenColumns(
        (ColumnType.Struct) typeOf(columns),
        required,
        SQLConf.get().caseSensitiveAnalysis() ? NameRule.EXACT : NameRule.IGNORING_CASE);
  }

  /** The type without what Lance does not keep: a user-defined class, a collation, a range. */
  private static ColumnType typeOf(DataType type) {
    if (type instanceof UserDefinedType<?> defined) {
      return typeOf(defined.sqlType());
    }
    if (type instanceof StructType struct) {
      return new ColumnType.Struct(
          Arrays.stream(struct.fields())
              .map(
                  field ->
                      new ColumnType.Field(
                          field.name(), typeOf(field.dataType()), SparkTypes.hintsOf(field)))
              .toList());
    }
    if (type instanceof ArrayType array) {
      return new ColumnType.ListOf(typeOf(array.elementType()));
    }
    if (type instanceof MapType map) {
      return new ColumnType.MapOf(typeOf(map.keyType()), typeOf(map.valueType()));
    }
    // On Spark 3.5, the last two are no kinds of the first.
    if (Stream.of(StringType.class, VarcharType.class, CharType.class)
        .anyMatch(text -> text.isInstance(type))) {
      return ColumnType.Scalar.STRING;
    }
    if (type instanceof DayTimeIntervalType) {
      return ColumnType.Scalar.DURATION;
    }
    return type.equals(DataTypes.NullType)
        ? ColumnType.Scalar.VOID
        : SparkTypes.orderedOf(type)
            .orElseGet(() -> new ColumnType.Unreadable(type.catalogString()));
  }

  public static void requireUnpartitioned(Transform[] partitioning) {
    if (partitioning.length > 0) {
      throw new IllegalArgumentException(
          "A Lance table has no partition columns or buckets. Leave out partitionBy and the like, and index those columns with create_index.");
    }
  }
}
