package io.lanceidx.spark.faults;

import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.lance.Dataset;
import org.lance.schema.ColumnAlteration;
import org.lance.schema.SqlExpressions;

/** The ways in which another tool changes a table with an int column {@code x} under an append. */
enum SchemaChange {
  CAST("x"),
  /** The compaction frees the field id of {@code x}, and {@code y} takes it. */
  DROP_COMPACT_ADD("y"),
  /** The new column forbids NULL. */
  ADD_CONSTANT("y");

  /** lance-core reads a type's name as Rust spells it, and skips a cast that it can't read. */
  private static final ArrowType LONG =
      new ArrowType.Int(64, true) {
        @Override
        public String toString() {
          return "Int64";
        }
      };

  private final String column;

  SchemaChange(String column) {
    this.column = column;
  }

  /** The column that a late append spoils. */
  String column() {
    return column;
  }

  void apply(Dataset table) {
    switch (this) {
      case CAST ->
          table.alterColumns(List.of(new ColumnAlteration.Builder("x").castTo(LONG).build()));
      case DROP_COMPACT_ADD -> {
        table.dropColumns(List.of("x"));
        table.compact();
        add(table, "y", "CAST(id * 2 AS INT)");
      }
      case ADD_CONSTANT -> add(table, "y", "7");
    }
  }

  static void add(Dataset table, String column, String sql) {
    table.addColumns(
        new SqlExpressions.Builder().withExpression(column, sql).build(), Optional.empty());
  }
}
