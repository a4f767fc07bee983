package io.lanceidx.dev.corpus;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;

/**
 * How to make a table: write {@code indexedRows}, build the indexes, append {@code appendedRows},
 * then delete one row in a hundred.
 *
 * @param name names the cached files, so a changed recipe needs a new one
 */
public record Recipe(
    String name, List<Column> columns, long indexedRows, long appendedRows, int rowsPerFragment)
    implements Serializable {
  static final String DELETED = "id % 100 = 37";

  public Recipe {
    columns = List.copyOf(columns);
  }

  public long rows() {
    return indexedRows + appendedRows;
  }

  /** Where this table is, or will be, in a corpus folder. */
  public Twins in(Path corpus) {
    return Twins.in(corpus, name);
  }
}
