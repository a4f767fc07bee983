package io.lanceidx.spark.write;

import static io.lanceidx.spark.testing.TestSpark.load;
import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Rows;
import java.nio.file.Path;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What the tests of writing share. */
final class Saves {
  private Saves() {}

  static Path newTable() {
    return TestTables.newPath("t.lance");
  }

  /** Ids from {@code first} up to {@code end}, in two partitions. */
  static Dataset<Row> ids(long first, long end) {
    return spark().range(first, end, 1, 2).toDF();
  }

  static DataFrameWriter<Row> writer(Dataset<Row> rows) {
    return rows.write().format("lance-idx");
  }

  static void save(Dataset<Row> rows, String mode, Path table) {
    writer(rows).mode(mode).save(table.toString());
  }

  static Snapshot latest(Path table) {
    return Engine.ofJvm().snapshots().latest(TableLocation.of(table));
  }

  static void assertHolds(Path table, Dataset<Row> expected) {
    assertSameRows(load(table), expected);
  }

  static void assertSameRows(Dataset<Row> actual, Dataset<Row> expected) {
    assertThat(actual.schema().catalogString()).isEqualTo(expected.schema().catalogString());
    assertThat(Rows.sorted(actual.collectAsList()))
        .isEqualTo(Rows.sorted(expected.collectAsList()));
  }
}
