package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.lance.arrow.ArrowTypes;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.StorageHints;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;

/**
 * The table that fragments are written for.
 *
 * @param schemaJson the Arrow schema, which is not serializable itself. Each field has its id, so a
 *     task writes the same files whatever happens to the table meanwhile.
 * @param layouts by column, for the list columns that the usual layout has spoiled
 */
public record WriteTarget(
    TableLocation location, String schemaJson, FileFormat format, Map<String, ListLayout> layouts)
    implements Serializable {

  /**
   * For rows that make a new table, or replace all of an old one. Unless its fields get ids here, a
   * commit takes those of the replaced table's columns, and the new columns are read from each
   * other's data.
   */
  public static WriteTarget replacing(TableLocation location, Schema schema, FileFormat format) {
    Schema numbered =
        new Schema(
            StoredSchema.numbered(schema.getFields(), new AtomicInteger()),
            schema.getCustomMetadata());
    return new WriteTarget(location, numbered.toJson(), format, Map.of());
  }

  /** Throws if the table, its format or one of its columns can't be written. */
  public static WriteTarget appendingTo(TableVersion table) {
    try (Dataset dataset = Datasets.open(table)) {
      FileFormat format = CommitGuard.requireChangeable(table.location(), dataset);
      Schema schema = dataset.getSchema();
      for (ColumnType.Field field : table.schema().fields()) {
        Optional<String> oddity =
            StoredForms.unwritable(schema, new Column(List.of(field.name()), field.type()));
        if (oddity.isPresent()) {
          throw new LanceIdxException(
              "Can't append to Lance table %s: column '%s' %s, which is not written. Append with the tool that made the table."
                  .formatted(table.location(), field.name(), oddity.get()));
        }
      }
      return extending(table.location(), dataset, format);
    }
  }

  /** For more data files with the columns of an open version. */
  static WriteTarget extending(TableLocation table, Dataset version, FileFormat format) {
    Schema stored = StoredSchema.of(table, version, CommitGuard.manifestOf(table, version));
    return new WriteTarget(
        table,
        new Schema(stored.getFields().stream().map(WriteTarget::asWritten).toList()).toJson(),
        format,
        Map.of());
  }

  /**
   * The same table, with the next layout for each of these columns. Throws if one has none left.
   */
  public WriteTarget withNextLayouts(Set<String> spoiledColumns) {
    Map<String, ListLayout> next = new HashMap<>(layouts);
    for (String column : spoiledColumns) {
      next.put(
          column,
          switch (layoutOf(column)) {
            case USUAL -> ListLayout.WITHOUT_CHUNKS;
            case WITHOUT_CHUNKS -> ListLayout.SHORT_FILES;
            case SHORT_FILES ->
                throw new LanceIdxException(
                    "Can't write to Lance table %s: in file format %s, Lance does not read column '%s' back as it was written. Nothing was committed. Save a table with file_format_version 2.0, or write to_json of the column."
                        .formatted(location, format, column));
          });
    }
    return new WriteTarget(location, schemaJson, format, Map.copyOf(next));
  }

  /** Files can end only between batches, so short files need short batches. */
  public int mostRowsPerBatch() {
    return layouts.containsValue(ListLayout.SHORT_FILES) ? 1024 : 8192;
  }

  ListLayout layoutOf(String column) {
    return layouts.getOrDefault(column, ListLayout.USUAL);
  }

  public Schema schema() {
    try {
      return Schema.fromJSON(schemaJson);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** The column type that a reader sees in a field. */
  public static ColumnType typeOf(Field field) {
    return ArrowTypes.ofColumn(field, id -> Optional.empty());
  }

  /** Lance takes JSON as text, and converts it. */
  private static Field asWritten(Field column) {
    return ArrowTypes.isJson(column)
        ? StoredSchema.withMetadata(
            new Field(
                column.getName(),
                new FieldType(
                    column.isNullable(), ArrowType.Utf8.INSTANCE, null, column.getMetadata()),
                List.of()),
            Map.of(StorageHints.EXTENSION, StorageHints.JSON))
        : column;
  }
}
