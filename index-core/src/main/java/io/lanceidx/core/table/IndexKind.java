package io.lanceidx.core.table;

import io.lanceidx.core.value.ColumnType;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The kinds of Lance index that can be read. Each has the name that Lance gives it. */
public enum IndexKind {
  /** One posting a distinct value, NULL included. */
  BITMAP,
  /** Every row's value and id, sorted by value, in pages. */
  BTREE,
  /** One posting a distinct element of a list column. It knows nothing of NULLs. */
  LABEL_LIST;

  /** Whether it lists each row once, under its value. Only then can it answer an aggregate. */
  public boolean holdsValues() {
    return switch (this) {
      case BITMAP, BTREE -> true;
      case LABEL_LIST -> false;
    };
  }

  /** Whether it can be on a column of this type, with keys that Spark can order. */
  public boolean suits(ColumnType type) {
    return switch (this) {
      case BITMAP, BTREE -> type.isOrdered();
      case LABEL_LIST -> type instanceof ColumnType.ListOf list && list.element().isOrdered();
    };
  }

  /** The kind of this name, in any letter case. */
  public static Optional<IndexKind> named(String name) {
    return Arrays.stream(values()).filter(kind -> kind.name().equalsIgnoreCase(name)).findFirst();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
