package io.lanceidx.core.lance.encode;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.table.TableLocation;
import java.util.function.Supplier;

/** A column, or one of its values, can't be written. Whoever knows the table adds its name. */
public final class ColumnRefusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** {@code problem} goes on from the column's name, and ends with the cure. */
  ColumnRefusal(String column, String problem) {
    super("column '%s' %s".formatted(column, problem));
  }

  public LanceIdxException in(TableLocation table) {
    return new LanceIdxException(
        "Can't write to Lance table %s: %s".formatted(table, getMessage()));
  }

  /** Runs work that may refuse a column. */
  public static <T> T naming(TableLocation table, Supplier<T> work) {
    try {
      return work.get();
    } catch (ColumnRefusal refusal) {
      throw refusal.in(table);
    }
  }
}
