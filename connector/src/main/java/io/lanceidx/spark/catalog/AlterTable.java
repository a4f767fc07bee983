package io.lanceidx.spark.catalog;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.change.Change;
import io.lanceidx.core.change.Committer;
import io.lanceidx.core.change.DescribeTable;
import io.lanceidx.core.change.EditSchema;
import io.lanceidx.core.change.Head;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.FileFormat;
import io.lanceidx.core.storage.SchemaEdit;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.options.TableProperties;
import io.lanceidx.spark.write.NewTables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Carries out one {@code ALTER TABLE}, as one commit. */
public final class AlterTable {
  private AlterTable() {}

  public static void run(WritableTable table, List<TableChange> changes) {
    Engine engine = Engine.ofJvm();
    TableVersion base = table.latestToChange(table.options());
    Committer.commit(
        engine,
        descriptionOf(changes, base)
            .orElseGet(
                () ->
                    new EditSchema(
                        base, editOf(changes, base, Head.at(engine, base).requireChangeable()))));
  }

  /** Empty unless they only set properties and comments. */
  private static Optional<Change> descriptionOf(List<TableChange> changes, TableVersion base) {
    Map<String, Optional<String>> properties = new HashMap<>();
    Map<List<String>, Optional<String>> comments = new HashMap<>();
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetProperty set) {
        TableProperties.requireKept(set.property(), set.value());
        // Spark gives COMMENT ON TABLE ... IS NULL as an empty comment.
        properties.put(
            set.property(),
            Optional.of(set.value())
                .filter(
                    text -> !(text.isEmpty() && set.property().equals(TableCatalog.PROP_COMMENT))));
      } else if (change instanceof TableChange.RemoveProperty unset) {
        properties.put(unset.property(), Optional.empty());
      } else if (change instanceof TableChange.UpdateColumnComment comment) {
        comments.put(
            List.of(comment.fieldNames()),
            Optional.ofNullable(comment.newComment()).filter(text -> !text.isEmpty()));
      } else {
        return Optional.empty();
      }
    }
    return Optional.of(new DescribeTable(base.location(), properties, comments));
  }

  private static SchemaEdit editOf(
      List<TableChange> changes, TableVersion base, FileFormat format) {
    if (changes.stream().allMatch(TableChange.AddColumn.class::isInstance)) {
      return new SchemaEdit.Add(
          NewTables.given(
              new StructType(
                  changes.stream()
                      .map(change -> fieldOf((TableChange.AddColumn) change, format))
                      .toArray(StructField[]::new))));
    }
    if (changes.stream().allMatch(TableChange.DeleteColumn.class::isInstance)) {
      return new SchemaEdit.Drop(
          changes.stream()
              .map(change -> columnOf(base, (TableChange.ColumnChange) change))
              .toList());
    }
    if (changes.size() == 1 && changes.get(0) instanceof TableChange.RenameColumn rename) {
      return new SchemaEdit.Rename(columnOf(base, rename), rename.newName());
    }
    throw new UnsupportedOperationException(
        "ALTER TABLE adds, drops and renames the columns of a Lance table, and sets its comments and properties. For any other change, use CREATE OR REPLACE TABLE ... AS SELECT, or a Lance tool.");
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
    StructField field =
        DataTypes.createStructField(column.fieldNames()[0], column.dataType(), true);
    return column.comment() == null ? field : field.withComment(column.comment());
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
