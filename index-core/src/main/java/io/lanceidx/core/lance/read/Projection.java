package io.lanceidx.core.lance.read;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.cost.CostModel;
import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.StorageHints;
import java.util.List;
import java.util.OptionalInt;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** How to ask Lance for some columns, and where to find them in its answer. */
final class Projection {
  private final TableVersion table;
  private final List<Column> columns;
  private final List<Column> roots;

  /** Throws for a column that can't be read. */
  Projection(TableVersion table, List<Column> columns) {
    this.table = table;
    this.columns = columns;
    // A field is read through its whole struct: Lance leaves the struct's NULLs out of a field.
    this.roots =
        columns.stream()
            .flatMap(column -> table.column(List.of(column.root())).stream())
            .distinct()
            .toList();
    roots.forEach(table::requireReadable);
    roots.forEach(this::requireNameable);
  }

  List<Column> columns() {
    return columns;
  }

  boolean needsRowIds() {
    return columns.contains(Column.ROW_ID) || hasBlobs();
  }

  private boolean hasBlobs() {
    return roots.stream().anyMatch(root -> root.type() == ColumnType.Scalar.BLOB);
  }

  boolean isBlob(Column column) {
    return table.schema().field(column.root()).type() == ColumnType.Scalar.BLOB;
  }

  boolean needsAddresses() {
    return columns.contains(Column.ROW_ADDRESS) || hasBlobs();
  }

  /** The names to give Lance. */
  List<String> lanceColumns() {
    return roots.stream().map(root -> "`" + root.root() + "`").toList();
  }

  /**
   * The rows in a batch, if scanning all columns of these fragments costs less than naming the
   * wanted ones to Lance. Empty if it does not, or if some other column is not safe to read.
   */
  OptionalInt batchRowsOfAllColumns(List<Fragment> fragments) {
    List<Column> all =
        table.schema().fields().stream()
            .map(field -> new Column(List.of(field.name()), field.type()))
            .toList();
    long rowBytes = table.estimatedRowBytes(all);
    double unwantedBytes =
        (double) fragments.stream().mapToLong(Fragment::physicalRows).sum()
            * (double) (roots.size() == all.size() ? 0 : rowBytes);
    return CostModel.scansAllColumns(roots.size(), all.size(), fragments.size(), unwantedBytes)
            && table.spoiledColumns().isEmpty()
            && all.stream()
                .allMatch(column -> isNameable(column) && column.type() != ColumnType.Scalar.BLOB)
            && (roots.size() == all.size()
                || all.stream().allMatch(column -> column.type().isOrdered()))
        ? OptionalInt.of(MemoryBudget.batchRows(rowBytes))
        : OptionalInt.empty();
  }

  private static boolean isNameable(Column root) {
    return !root.root().isEmpty() && !root.root().contains("`");
  }

  /** A take gives no row ids, and gives JSON in its stored, binary form. */
  boolean canBeTaken() {
    return roots.stream()
            .noneMatch(root -> table.schema().field(root.root()).holds(StorageHints::isJson))
        && !needsRowIds()
        && !needsAddresses()
        && !roots.isEmpty();
  }

  /** Lance fails to scan such a column however it is asked, and a take of it aborts the JVM. */
  private void requireNameable(Column root) {
    if (!isNameable(root)) {
      throw new LanceIdxException(
          "Column '%s' of Lance table %s can't be read: Lance can't read a column whose name is empty or has a backtick. Rename it."
              .formatted(root.root(), table.location()));
    }
  }

  /** The top-level vector that holds the column. */
  FieldVector vectorOf(Column column, VectorSchemaRoot batch) {
    // A scan names a column as it was asked for, backticks included; a take does not.
    FieldVector vector = batch.getVector(column.root());
    return vector != null ? vector : batch.getVector("`" + column.root() + "`");
  }

  /** The column within the values of its top-level column. */
  ColumnValues descend(Column column, ColumnValues root, int size) {
    ColumnValues values = root;
    for (int depth = 1; depth < column.path().size(); depth++) {
      ColumnType parent = table.column(column.path().subList(0, depth)).orElseThrow().type();
      int position =
          ((ColumnType.Struct) parent).positionOf(column.path().get(depth)).orElseThrow();
      values = ((ColumnValues.Structs) values).field(position, size);
    }
    return values;
  }
}
