package io.lanceidx.core.lance.arrow;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.storage.CheckedVersion;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.value.StorageHints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.DictionaryUtility;
import org.lance.Dataset;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/**
 * A table's Arrow schema in the form that a writer or a commit needs. Each field has Lance's id in
 * its metadata, and a dictionary-encoded one has the type of its values and its encoding.
 */
public final class StoredSchema {
  public static final String FIELD_ID = "lance:field_id";

  private StoredSchema() {}

  public static Schema of(WriteTarget target) {
    return parse(target.schemaJson());
  }

  public static Schema parse(String json) {
    try {
      return Schema.fromJSON(json);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** For more data files with the columns of an open version. */
  public static WriteTarget extending(CheckedVersion version, Dataset dataset) throws Exception {
    List<Field> columns =
        of(dataset, version.manifest()).getFields().stream().map(StoredSchema::asWritten).toList();
    return new WriteTarget(
        version.table().location(), new Schema(columns).toJson(), version.format(), Map.of());
  }

  /** For data files with just these columns, in the table's order. */
  public static WriteTarget limitedTo(WriteTarget target, List<String> columns) {
    Set<String> wanted = Set.copyOf(columns);
    List<Field> fields =
        of(target).getFields().stream().filter(field -> wanted.contains(field.getName())).toList();
    return new WriteTarget(
        target.location(), new Schema(fields).toJson(), target.format(), target.layouts());
  }

  /** Lance takes JSON as text, and converts it. */
  private static Field asWritten(Field column) {
    return ArrowTypes.isJson(column)
        ? withMetadata(
            new Field(
                column.getName(),
                new FieldType(
                    column.isNullable(), ArrowType.Utf8.INSTANCE, null, column.getMetadata()),
                List.of()),
            Map.of(StorageHints.EXTENSION, StorageHints.JSON))
        : column;
  }

  public static Schema of(Dataset version, ManifestFile manifest) throws Exception {
    Schema declared = version.getSchema();
    boolean hasDictionaries = manifest.fields().stream().anyMatch(StoredSchema::isDictionary);
    List<Field> scanned = hasDictionaries ? scannedFields(version) : declared.getFields();
    Map<Integer, List<Proto.SchemaField>> children =
        manifest.fields().stream().collect(Collectors.groupingBy(Proto.SchemaField::getParentId));
    return new Schema(
        combined(declared.getFields(), scanned, -1, children), declared.getCustomMetadata());
  }

  /** lance-core declares a dictionary-encoded column as its codes. Only a scan tells the rest. */
  private static List<Field> scannedFields(Dataset version) throws Exception {
    try (LanceScanner scanner =
            version.newScan(new ScanOptions.Builder().fragmentIds(List.of()).build());
        ArrowReader reader = HalfFloats.enable(scanner.scanBatches())) {
      return reader.getVectorSchemaRoot().getSchema().getFields().stream()
          .map(field -> DictionaryUtility.toMessageFormat(field, reader, new HashSet<>()))
          .toList();
    }
  }

  /** The items of a vector have no field of their own in the manifest. */
  private static List<Field> combined(
      List<Field> declared,
      List<Field> scanned,
      int parent,
      Map<Integer, List<Proto.SchemaField>> children) {
    List<Proto.SchemaField> stored = children.getOrDefault(parent, List.of());
    if (stored.size() != declared.size()) {
      return declared;
    }
    List<Field> fields = new ArrayList<>();
    for (int position = 0; position < stored.size(); position++) {
      Field field = declared.get(position);
      Field seen = ArrowTypes.isBlob(field) ? field : scanned.get(position);
      Field typed = isDictionary(stored.get(position)) ? seen : field;
      int id = stored.get(position).getId();
      fields.add(
          withId(
              new Field(
                  field.getName(),
                  new FieldType(
                      field.isNullable(),
                      typed.getType(),
                      typed.getDictionary(),
                      field.getMetadata()),
                  combined(field.getChildren(), seen.getChildren(), id, children)),
              id));
    }
    return fields;
  }

  private static boolean isDictionary(Proto.SchemaField field) {
    return field.getType().startsWith("dict:");
  }

  /** New fields, with ids depth first, as data files number them. */
  public static List<Field> numbered(List<Field> fields, AtomicInteger nextId) {
    List<Field> numbered = new ArrayList<>();
    for (Field field : fields) {
      Field own = withId(field, nextId.getAndIncrement());
      numbered.add(
          field.getType() instanceof ArrowType.FixedSizeList
              ? own
              : new Field(
                  own.getName(), own.getFieldType(), numbered(field.getChildren(), nextId)));
    }
    return numbered;
  }

  private static Field withId(Field field, int id) {
    return withMetadata(field, Map.of(FIELD_ID, String.valueOf(id)));
  }

  public static Field withMetadata(Field field, Map<String, String> more) {
    Map<String, String> metadata = new HashMap<>(field.getMetadata());
    metadata.putAll(more);
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), field.getType(), field.getDictionary(), metadata),
        field.getChildren());
  }
}
