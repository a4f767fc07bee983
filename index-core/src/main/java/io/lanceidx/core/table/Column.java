package io.lanceidx.core.table;

import static java.util.stream.Collectors.joining;

import io.lanceidx.core.value.ColumnType;
import java.io.Serializable;
import java.util.List;

/** A column, or a field of a struct column. */
public record Column(List<String> path, ColumnType type) implements Serializable {
  /** Lance's row id: the address, or a logical id in a table with stable row ids. */
  public static final Column ROW_ID = new Column(List.of("_rowid"), ColumnType.Scalar.LONG);

  /** The fragment id in the high half, the row's offset within it in the low half. */
  public static final Column ROW_ADDRESS = new Column(List.of("_rowaddr"), ColumnType.Scalar.LONG);

  public Column {
    path = List.copyOf(path);
    if (path.isEmpty()) {
      throw new IllegalArgumentException("A column needs a name.");
    }
  }

  /** The name of the top-level column that this is, or is part of. */
  public String root() {
    return path.get(0);
  }

  /**
   * A top-level column with nothing but its NULLs. Reading it copies no value, and fetches no blob.
   */
  public Column nullsAlone() {
    return new Column(path, ColumnType.Scalar.VOID);
  }

  /** The path as Lance and Spark both write it: dotted, with backticks where they are needed. */
  @Override
  public String toString() {
    return path.stream().map(Column::quoteIfNeeded).collect(joining("."));
  }

  private static String quoteIfNeeded(String name) {
    boolean plain = name.codePoints().allMatch(c -> c == '_' || Character.isLetterOrDigit(c));
    return plain ? name : "`" + name.replace("`", "``") + "`";
  }
}
