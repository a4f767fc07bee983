package io.lanceidx.core.lance.arrow;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Finds the columns that can be read, but not written or not indexed. */
public final class StoredForms {
  private StoredForms() {}

  /** A clause such as "holds blobs", if Lance can't index the column. */
  public static Optional<String> unindexable(Schema schema, Column column) {
    Field field = fieldOf(schema, column);
    if (holds(field, ArrowTypes::isBlob)) {
      return Optional.of("holds blobs");
    }
    return holds(field, ArrowTypes::isJson)
        ? Optional.of("holds Lance's binary JSON")
        : unwritable(schema, column);
  }

  /** The same, if rows can't be appended to it. */
  public static Optional<String> unwritable(Schema schema, Column column) {
    Field field = fieldOf(schema, column);
    if ((ArrowTypes.isBlob(field) || ArrowTypes.isJson(field)) && field.getChildren().isEmpty()) {
      return Optional.empty();
    }
    if (holds(field, ArrowTypes::isJson)) {
      return Optional.of("holds nested JSON"); // Lance would store its text unconverted.
    }
    if (holds(field, ArrowTypes::isBlob)) {
      return Optional.of("holds blobs that are nested or of Lance's newer kind");
    }
    if (column.type().flatten().anyMatch(ColumnType.Scalar.VOID::equals)) {
      return Optional.of("holds void"); // Arrow 12 exports it with a length that aborts the JVM.
    }
    // The schema declares a dictionary-encoded column as its codes.
    return ArrowTypes.of(field).equals(column.type())
        ? Optional.empty()
        : Optional.of("is dictionary-encoded");
  }

  /** A clause about the first column that can't be read as Arrow and written back. */
  public static Optional<String> uncopyable(Schema schema) {
    for (Field column : schema.getFields()) {
      boolean nested =
          !ArrowTypes.isBlob(column)
              && column.getChildren().stream()
                  .anyMatch(
                      child ->
                          holds(child, ArrowTypes::isBlob) || holds(child, ArrowTypes::isJson));
      if (nested
          || holds(column, field -> field.getType() instanceof ArrowType.Null)
          || !HalfFloats.canWrite(column)) {
        return Optional.of(
            "column '%s' holds nested blobs or JSON, void or, on Spark 3.5, float16"
                .formatted(column.getName()));
      }
    }
    return Optional.empty();
  }

  private static Field fieldOf(Schema schema, Column column) {
    Field field = schema.findField(column.root());
    for (String name : column.path().subList(1, column.path().size())) {
      field = Schema.findField(field.getChildren(), name);
    }
    return field;
  }

  private static boolean holds(Field field, Predicate<Field> test) {
    return test.test(field) || field.getChildren().stream().anyMatch(child -> holds(child, test));
  }
}
