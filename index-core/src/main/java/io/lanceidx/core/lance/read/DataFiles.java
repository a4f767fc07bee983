package io.lanceidx.core.lance.read;

import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.ColumnType;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;

/**
 * Finds the data file that holds some columns of a fragment. The manifest knows a file's columns by
 * id and the file itself by their old names, so a column is taken only where id, name and type all
 * agree.
 */
final class DataFiles {
  private DataFiles() {}

  /** The caller closes it. Only top-level scalars are looked for. */
  static Optional<OpenFile> holding(
      TableVersion table, FragmentMetadata fragment, List<Column> columns) {
    if (!columns.stream()
        .allMatch(
            column ->
                column.path().size() == 1
                    && column.type().isOrdered()
                    && table.fieldIds().containsKey(column.path()))) {
      return Optional.empty();
    }
    if (table
        .schema()
        .flatten()
        .anyMatch(
            type -> type == ColumnType.Scalar.BLOB || type instanceof ColumnType.Unreadable)) {
      return Optional.empty();
    }
    for (DataFile entry : fragment.getFiles()) {
      List<Integer> ids = Arrays.stream(entry.getFields()).boxed().toList();
      if (entry.getFileMajorVersion() == 2
          && entry.getFileMinorVersion() <= 2
          && entry.getFileSizeBytes() != null
          && entry.getBaseId().isEmpty()
          && columns.stream()
              .allMatch(column -> ids.contains(table.fieldIds().get(column.path())))) {
        return open(
            table,
            entry,
            file ->
                file.rows() == fragment.getPhysicalRows()
                    && columns.stream().allMatch(column -> holds(file, ids, column, table)));
      }
    }
    return Optional.empty();
  }

  private static Optional<OpenFile> open(
      TableVersion table, DataFile entry, Predicate<OpenFile> fits) {
    try {
      OpenFile file =
          OpenFile.openIfWhole(
                  table.location(), "data/" + entry.getPath(), entry.getFileSizeBytes())
              .orElse(null);
      if (file == null) {
        return Optional.empty();
      }
      boolean kept = false;
      try {
        kept = fits.test(file);
        return kept ? Optional.of(file) : Optional.empty();
      } finally {
        if (!kept) {
          file.close();
        }
      }
    } catch (UnusableFileException leftToTheScan) {
      return Optional.empty();
    }
  }

  /**
   * The manifest lists a file's fields depth first: all of them or, in newer formats, just the
   * innermost.
   */
  private static boolean holds(
      OpenFile file, List<Integer> ids, Column column, TableVersion table) {
    int position = ids.indexOf(table.fieldIds().get(column.path()));
    List<Field> fields = file.fields();
    List<Field> before =
        fields.stream().takeWhile(field -> !field.getName().equals(column.root())).toList();
    return file.typeOf(column.root()).equals(Optional.of(column.type()))
        && alwaysConverts(fields.get(before.size()))
        && IntStream.of(1, 0)
            .anyMatch(
                parent -> idsIn(fields, parent) == ids.size() && idsIn(before, parent) == position);
  }

  /** Seconds and milliseconds can overflow as microseconds, which a deleted row must not cause. */
  private static boolean alwaysConverts(Field field) {
    ArrowType type = field.getType();
    org.apache.arrow.vector.types.TimeUnit unit =
        type instanceof ArrowType.Timestamp time
            ? time.getUnit()
            : type instanceof ArrowType.Duration span ? span.getUnit() : null;
    return field.getDictionary() == null
        && (unit == null
            || unit.compareTo(org.apache.arrow.vector.types.TimeUnit.MICROSECOND) >= 0);
  }

  /**
   * {@code parent} is the number of ids that a struct or a list takes besides those of its
   * children.
   */
  private static int idsIn(List<Field> fields, int parent) {
    return fields.stream()
        .mapToInt(
            field ->
                field.getChildren().isEmpty() || field.getType() instanceof ArrowType.FixedSizeList
                    ? 1
                    : parent + idsIn(field.getChildren(), parent))
        .sum();
  }
}
