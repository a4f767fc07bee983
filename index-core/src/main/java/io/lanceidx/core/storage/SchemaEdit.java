package io.lanceidx.core.storage;

import io.lanceidx.core.table.Column;
import java.util.List;

/** A change of a table's columns that touches no data file. */
public sealed interface SchemaEdit {
  /** The table's rows get NULL in the new columns. */
  record Add(GivenColumns columns) implements SchemaEdit {}

  /** Their indexes go with them. */
  record Drop(List<Column> columns) implements SchemaEdit {}

  record Rename(Column column, String name) implements SchemaEdit {}
}
