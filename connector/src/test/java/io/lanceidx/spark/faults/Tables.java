package io.lanceidx.spark.faults;

import static io.lanceidx.core.testing.TableBuilder.column;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Twin;
import java.nio.file.Path;

/** The table that the tests of faults start from. */
final class Tables {
  static final int ROWS = 12_000;
  static final String BOTH_INDEXES =
      "SELECT tag, COUNT(*), MIN(n), SUM(n) FROM t WHERE n > 20 AND tag <> 't3' GROUP BY tag";

  /** The first fragment gets a deletion file of the Roaring kind, and the second an Arrow one. */
  private static final String DELETED = "(id < 6000 AND id % 10 <> 0) OR id % 7 = 0";

  private static final Path SAMPLE =
      TableBuilder.create(
              column("id", TableBuilder.INT),
              column("tag", TableBuilder.STRING),
              column("n", TableBuilder.INT))
          .append(ROWS, ROWS / 2, Tables::row)
          .bitmap("tag")
          .btree("n")
          .delete(DELETED)
          .path();

  private Tables() {}

  static Object[] row(int id) {
    return new Object[] {id, id % 11 == 0 ? null : "t" + id % 13, id % 101};
  }

  /** A new copy: a bitmap index on {@code tag}, a btree on {@code n}, and deleted rows. */
  static Twin sample() {
    return Twin.of(
        TestTables.copy(SAMPLE),
        "SELECT CAST(id AS INT) id, IF(id % 11 = 0, NULL, 't' || (id % 13)) tag,"
            + " CAST(id % 101 AS INT) n FROM range(0, "
            + ROWS
            + ", 1, 1) WHERE NOT ("
            + DELETED
            + ")");
  }
}
