package io.lanceidx.core.table;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One version of one table: all that an executor needs beside its fragments.
 *
 * @param committedAt tells this version from the one of the same number in a table that was dropped
 *     and recreated at the same path
 * @param bytesPerRow what a row takes in the data files, all columns together; 0 if not recorded
 * @param remap present while compactions have moved rows that indexes still know by old addresses
 * @param spoiledColumns for each column that an append has spoiled, a fragment in which it has
 * @param fieldIds Lance's id of each column, by its path; of only some in a table with dictionaries
 * @param mended the manifest to read by, where Lance would misread the table's own
 */
public record TableVersion(
    TableLocation location,
    long version,
    Instant committedAt,
    ColumnType.Struct schema,
    long bytesPerRow,
    boolean stableRowIds,
    @Nullable RemapRecord remap,
    Map<String, Integer> spoiledColumns,
    Map<List<String>, Integer> fieldIds,
    Value.@Nullable Bytes mended)
    implements Serializable {

  public VersionId id() {
    return new VersionId(location, version, committedAt);
  }

  /** The column or struct field with exactly this path. */
  public Optional<Column> column(List<String> path) {
    ColumnType type = schema;
    for (String name : path) {
      if (!(type instanceof ColumnType.Struct struct) || struct.positionOf(name).isEmpty()) {
        return Optional.empty();
      }
      type = struct.fields().get(struct.positionOf(name).getAsInt()).type();
    }
    return Optional.of(new Column(path, type));
  }

  /** Tells a column from every other that the same data files hold, whatever it is renamed to. */
  public String identityOf(Column column) {
    Integer id = fieldIds.get(column.path());
    return (id == null ? column + " as of " + committedAt : id) + " " + column.type();
  }

  /**
   * About how many bytes the columns take in a row. It errs high: a column of no fixed width may be
   * most of what the table stores.
   */
  public long estimatedRowBytes(List<Column> columns) {
    long guess = columns.stream().mapToLong(column -> column.type().estimatedWidth()).sum();
    boolean narrow = columns.stream().allMatch(column -> column.type().estimatedWidth() <= 16);
    return narrow ? guess : Math.max(guess, bytesPerRow);
  }

  /**
   * The columns' share of what a row takes in the data files. Spark sizes a Parquet file's columns
   * the same way.
   */
  public long storedRowBytes(List<Column> columns) {
    double share = bytesPerRow == 0 ? 1 : (double) bytesPerRow / schema.estimatedWidth();
    return (long)
        Math.ceil(
            columns.stream()
                .map(Column::type)
                .mapToDouble(
                    type ->
                        type.estimatedWidth()
                            * (Numbers.fitBits(type) ? Math.min(1, share) : share))
                .sum());
  }

  /** Throws if the column is spoiled, or holds something that Spark has no type for. */
  public void requireReadable(Column column) {
    Integer spoiledIn = spoiledColumns.get(column.root());
    if (spoiledIn != null) {
      throw new LanceIdxException(
          "Column %s of Lance table %s can't be read: fragment %d was appended while the schema changed, and does not hold the column's values. Read an earlier version, or delete that append's rows and append them again."
              .formatted(column, this, spoiledIn));
    }
    for (ColumnType part : column.type().flatten().toList()) {
      if (part instanceof ColumnType.Unreadable unreadable) {
        throw new LanceIdxException(
            "Column %s of Lance table %s can't be read: Spark has no type for %s. Leave it out of the query."
                .formatted(column, location, unreadable.sql()));
      }
    }
  }

  /** Throws if any column is spoiled. */
  public void requireUnspoiled() {
    spoiledColumns.keySet().forEach(name -> requireReadable(column(List.of(name)).orElseThrow()));
  }

  @Override
  public String toString() {
    return location + " (version " + version + ")";
  }
}
