package io.lanceidx.core.lance.manifest;

import io.lanceidx.core.lance.arrow.ArrowTypes;
import io.lanceidx.core.lance.arrow.HalfFloats;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.CarriedMetadata;
import io.lanceidx.core.value.ColumnType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.index.IndexCriteria;
import org.lance.index.IndexDescription;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;
import org.lance.schema.LanceField;

/**
 * A table's columns.
 *
 * @param columnsById by Lance's field id, which outlives a rename; at least the indexed ones
 */
record ManifestSchema(
    ColumnType.Struct type, Map<Integer, Column> columnsById, Set<String> plainColumns) {

  static ManifestSchema of(Dataset dataset) {
    Schema schema = dataset.getSchema();
    List<Field> declared = schema.getFields();
    Map<Integer, Column> columnsById = new HashMap<>();
    List<LanceField> withIds;
    try {
      withIds = dataset.getLanceSchema().fields();
    } catch (IllegalArgumentException dictionaryEncoded) {
      ColumnType.Struct type = scannedType(dataset, declared);
      askIndexesForIds(dataset, type, List.of(), columnsById);
      return new ManifestSchema(
          CarriedMetadata.onColumns(type, schema.getCustomMetadata()),
          columnsById,
          plainOf(declared));
    }
    ColumnType.Struct type = ArrowTypes.table(declared, id -> Optional.empty());
    collectIds(withIds, type, List.of(), columnsById);
    return new ManifestSchema(
        CarriedMetadata.onColumns(type, schema.getCustomMetadata()),
        columnsById,
        plainOf(declared));
  }

  private static Set<String> plainOf(List<Field> columns) {
    return columns.stream()
        .filter(ArrowTypes::isPlain)
        .map(Field::getName)
        .collect(Collectors.toUnmodifiableSet());
  }

  private static void collectIds(
      List<LanceField> fields,
      ColumnType.Struct struct,
      List<String> parent,
      Map<Integer, Column> columnsById) {
    for (int position = 0; position < fields.size(); position++) {
      Column column = child(parent, struct.fields().get(position));
      columnsById.put(fields.get(position).getId(), column);
      if (column.type() instanceof ColumnType.Struct inner) {
        collectIds(fields.get(position).getChildren(), inner, column.path(), columnsById);
      }
    }
  }

  /**
   * With a dictionary-encoded column, lance-core refuses to give field ids, and declares the column
   * as its codes. A scan of no fragments tells the type of its values.
   */
  private static ColumnType.Struct scannedType(Dataset dataset, List<Field> declared) {
    ScanOptions nothing = new ScanOptions.Builder().fragmentIds(List.of()).build();
    try (LanceScanner scanner = dataset.newScan(nothing);
        ArrowReader reader = HalfFloats.enable(scanner.scanBatches())) {
      List<Field> fields = new ArrayList<>(reader.getVectorSchemaRoot().getSchema().getFields());
      for (int position = 0; position < declared.size(); position++) {
        if (ArrowTypes.holdsBlob(declared.get(position))) {
          fields.set(position, declared.get(position)); // A scan shows only a descriptor.
        }
      }
      return ArrowTypes.table(
          fields, id -> Optional.ofNullable(reader.lookup(id)).map(d -> d.getVector().getField()));
    } catch (Exception error) {
      throw new IllegalStateException(error.getMessage(), error);
    }
  }

  private static void askIndexesForIds(
      Dataset dataset,
      ColumnType.Struct struct,
      List<String> parent,
      Map<Integer, Column> columnsById) {
    for (ColumnType.Field field : struct.fields()) {
      Column column = child(parent, field);
      if (field.type() instanceof ColumnType.Struct inner) {
        askIndexesForIds(dataset, inner, column.path(), columnsById);
        continue;
      }
      for (IndexDescription index : indexesOn(dataset, column)) {
        if (index.getFieldIds().size() == 1) {
          columnsById.put(index.getFieldIds().get(0), column);
        }
      }
    }
  }

  private static List<IndexDescription> indexesOn(Dataset dataset, Column column) {
    try {
      return dataset.describeIndices(
          new IndexCriteria.Builder().forColumn(column.toString()).build());
    } catch (Exception undescribable) {
      return List.of(); // The column is scanned.
    }
  }

  private static Column child(List<String> parent, ColumnType.Field field) {
    return new Column(
        Stream.concat(parent.stream(), Stream.of(field.name())).toList(), field.type());
  }
}
