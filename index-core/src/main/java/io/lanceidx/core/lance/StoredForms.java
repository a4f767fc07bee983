package io.lanceidx.core.lance;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Finds the columns that can be read, but neither written nor indexed. */
final class StoredForms {
  private StoredForms() {}

  /** A clause such as "holds blobs", unless the column is a plain one. */
  static Optional<String> oddity(Schema schema, Column column) {
    Field field = schema.findField(column.root());
    for (String name : column.path().subList(1, column.path().size())) {
      field = Schema.findField(field.getChildren(), name);
    }
    if (ArrowTypes.holdsBlob(field)) {
      return Optional.of("holds blobs");
    }
    if (holdsJson(field)) {
      return Optional.of("holds Lance's binary JSON");
    }
    if (column.type().flatten().anyMatch(ColumnType.Scalar.VOID::equals)) {
      return Optional.of("holds void"); // Arrow 12 exports it with a length that aborts the JVM.
    }
    // The schema declares a dictionary-encoded column as its codes.
    return WriteTarget.typeOf(field).equals(column.type())
        ? Optional.empty()
        : Optional.of("is dictionary-encoded");
  }

  private static boolean holdsJson(Field field) {
    return field.getMetadata().getOrDefault("ARROW:extension:name", "").endsWith(".json")
        || field.getChildren().stream().anyMatch(StoredForms::holdsJson);
  }
}
