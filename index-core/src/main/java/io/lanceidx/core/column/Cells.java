package io.lanceidx.core.column;

import io.lanceidx.core.query.Detail;
import io.lanceidx.core.rows.Masks;
import io.lanceidx.core.value.Value;
import java.util.List;

/** A cursor over combinations of values. One may come more than once; its counts then add up. */
public interface Cells {
  boolean next();

  Value key(int column);

  /** How many rows hold the combination. Only {@link Detail#COUNTS} makes it more than "some". */
  long rows();

  /** The combinations that the rows hold in the columns. */
  static Cells of(List<ColumnSource> columns, Masks rows, Detail detail) {
    return switch (columns.size()) {
      case 0 -> ofRows(rows.count());
      case 1 -> columns.get(0).values(rows, detail);
      default -> new Tally(columns, rows, detail);
    };
  }

  /** Of no columns: the one empty combination, if there are rows. */
  static Cells ofRows(long rows) {
    return new DenseCells(List.of(), new long[] {rows});
  }
}
