package io.lanceidx.core.lance;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.ColumnType;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;

/**
 * The table that fragments are written for.
 *
 * @param schemaJson the Arrow schema, which is not serializable itself
 * @param base the version that they are appended to; null if they are to be all that it holds
 */
public record WriteTarget(
    TableLocation location, String schemaJson, FileFormat format, @Nullable TableVersion base)
    implements Serializable {
  private static final String FIELD_ID = "lance:field_id";

  /** For rows that make a new table, or replace all of an old one. */
  public static WriteTarget replacing(TableLocation location, Schema schema, FileFormat format) {
    Schema numbered = new Schema(numbered(schema.getFields(), new AtomicInteger()));
    return new WriteTarget(location, numbered.toJson(), format, null);
  }

  /** Throws if the table's format, or one of its columns, can't be written. */
  public static WriteTarget appendingTo(TableVersion table) {
    try (Dataset dataset = Datasets.open(table)) {
      String version = dataset.getLanceFileFormatVersion();
      FileFormat format =
          FileFormat.named(version)
              .orElseThrow(
                  () ->
                      new LanceIdxException(
                          "Can't append to Lance table %s: its file format, %s, is not written. Overwrite the table to move it to a current format."
                              .formatted(table.location(), version)));
      Schema schema = dataset.getSchema();
      for (ColumnType.Field field : table.schema().fields()) {
        Optional<String> oddity =
            StoredForms.oddity(schema, new Column(List.of(field.name()), field.type()));
        if (oddity.isPresent()) {
          throw new LanceIdxException(
              "Can't append to Lance table %s: column '%s' %s, which is not written. Append with the tool that made the table."
                  .formatted(table.location(), field.name(), oddity.get()));
        }
      }
      return new WriteTarget(table.location(), schema.toJson(), format, table);
    }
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
    return ArrowTypes.of(field, id -> Optional.empty());
  }

  /**
   * Data files number their fields depth first. Unless it is given the same ids, a commit takes
   * those of the replaced table's columns, and the new columns are read from each other's data.
   */
  private static List<Field> numbered(List<Field> fields, AtomicInteger nextId) {
    List<Field> numbered = new ArrayList<>();
    for (Field field : fields) {
      Map<String, String> metadata = new HashMap<>(field.getMetadata());
      metadata.put(FIELD_ID, String.valueOf(nextId.getAndIncrement()));
      FieldType type = new FieldType(field.isNullable(), field.getType(), null, metadata);
      numbered.add(new Field(field.getName(), type, numbered(field.getChildren(), nextId)));
    }
    return numbered;
  }
}
