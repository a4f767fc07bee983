package io.lanceidx.core.lance;

import io.lanceidx.core.table.Column;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Finds the columns that Lance stores in another form than a scan shows. */
final class StoredForms {
  private StoredForms() {}

  /** A clause such as "holds blobs", unless the column is stored as it is read. */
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
