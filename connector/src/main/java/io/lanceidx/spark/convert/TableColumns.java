package io.lanceidx.spark.convert;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.Outcome;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableVersion;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Finds the columns that a query names in the version that it reads.
 *
 * @param loaded the schema that the query was analyzed against, which may be an older version's
 */
public record TableColumns(StructType loaded, TableVersion table) {

  /** The stored column that an expression is, if it is nothing more. */
  public Outcome<Column> of(Expression expression) {
    return expression instanceof NamedReference reference
        ? find(List.of(reference.fieldNames()))
        : Outcome.declined(expression.describe() + " is not a plain column");
  }

  /** Declines a metadata column. Throws if the column has been dropped or retyped. */
  public Outcome<Column> find(List<String> path) {
    String name = path.get(0);
    if (loaded.getFieldIndex(name).isEmpty()) {
      return Outcome.declined(name + " is a metadata column");
    }
    requireUnchanged(loaded.apply(name));
    return table
        .column(path)
        .map(Outcome::accepted)
        .orElseGet(() -> Outcome.declined(String.join(".", path) + " is not a field of a struct"));
  }

  /** A top-level or metadata column that is to be read. */
  public Column toRead(String name) {
    return find(List.of(name))
        .toOptional()
        .orElse(name.equals(Column.ROW_ID.root()) ? Column.ROW_ID : Column.ROW_ADDRESS);
  }

  private void requireUnchanged(StructField field) {
    Optional<DataType> stored =
        table.column(List.of(field.name())).map(column -> SparkTypes.of(column.type()));
    if (stored.isEmpty()) {
      throw new LanceIdxException(
          "Lance table %s has no column '%s'. If it was dropped or renamed, load the table again."
              .formatted(table, field.name()));
    }
    if (!DataType.equalsIgnoreNullability(stored.get(), field.dataType())) {
      throw new LanceIdxException(
          "Column '%s' of Lance table %s is %s, but was loaded as %s. Load the table again."
              .formatted(
                  field.name(),
                  table,
                  stored.get().simpleString(),
                  field.dataType().simpleString()));
    }
  }
}
