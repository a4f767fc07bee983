package io.lanceidx.spark.catalog;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.write.CommitGuard;
import io.lanceidx.core.lance.write.FileFormat;
import io.lanceidx.core.lance.write.SchemaChanges;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.write.NewTables;
import java.util.List;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Carries out one {@code ALTER TABLE}, as one commit. */
public final class AlterTable {
  private AlterTable() {}

  public static void run(WritableTable table, List<TableChange> changes) {
    TableVersion base = table.latestToChange(table.options());
    FileFormat format = CommitGuard.requireChangeable(base);
    SchemaChanges schema = new SchemaChanges(base);
    if (changes.stream().allMatch(TableChange.AddColumn.class::isInstance)) {
      StructField[] added =
          changes.stream()
              .map(change -> fieldOf((TableChange.AddColumn) change, format))
              .toArray(StructField[]::new);
      schema.add(NewTables.schemaOf(base.location(), new StructType(added), format).getFields());
    } else if (changes.stream().allMatch(TableChange.DeleteColumn.class::isInstance)) {
      schema.drop(
          changes.stream()
              .map(change -> columnOf(base, (TableChange.ColumnChange) change))
              .toList());
    } else if (changes.size() == 1 && changes.get(0) instanceof TableChange.RenameColumn rename) {
      // The new name must be one that a new column could have.
      NewTables.schemaOf(
          base.location(), new StructType().add(rename.newName(), DataTypes.IntegerType), format);
      schema.rename(columnOf(base, rename), rename.newName());
    } else {
      throw new UnsupportedOperationException(
          "ALTER TABLE adds, drops and renames the columns of a Lance table. For any other change, use CREATE OR REPLACE TABLE ... AS SELECT, or a Lance tool.");
    }
  }

  private static StructField fieldOf(TableChange.AddColumn column, FileFormat format) {
    if (column.fieldNames().length > 1
        || !column.isNullable()
        || column.position() != null
        || column.defaultValue() != null) {
      throw new UnsupportedOperationException(
          "Can't add column '%s'. A new column of a Lance table comes last, is not inside another, and holds NULL in the rows that are there."
              .formatted(String.join(".", column.fieldNames())));
    }
    if (column.dataType() instanceof StructType && !format.keepsNullStructs()) {
      throw new UnsupportedOperationException(
          "Can't add column '%s': file format %s can't store a NULL struct, which the rows that are there would hold. Use CREATE OR REPLACE TABLE ... AS SELECT."
              .formatted(column.fieldNames()[0], format));
    }
    return DataTypes.createStructField(column.fieldNames()[0], column.dataType(), true);
  }

  private static Column columnOf(TableVersion table, TableChange.ColumnChange change) {
    return table
        .column(List.of(change.fieldNames()))
        .orElseThrow(
            () ->
                new LanceIdxException(
                    "Lance table %s has no column '%s' that can be changed. Fields inside an array or a map can't be."
                        .formatted(table, String.join(".", change.fieldNames()))));
  }
}
