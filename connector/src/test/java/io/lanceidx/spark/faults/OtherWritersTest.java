package io.lanceidx.spark.faults;

import static io.lanceidx.core.testing.TableBuilder.column;
import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.ManifestNames;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.lance.Dataset;
import org.lance.index.Index;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.BTreeIndexParams;
import org.lance.operation.CreateIndex;

/** Sound tables with features that lance-idx does not use. None is called damaged. */
class OtherWritersTest {
  private static final String QUERY = "SELECT COUNT(*) FROM t WHERE n < 10";

  /**
   * The last but one fragment gets the id of the one before it, as in tables from some old Lance
   * versions.
   */
  @Test
  void readsEachOfTwoFragmentsWithOneId() throws IOException {
    Path path =
        TableBuilder.create(column("n", TableBuilder.INT))
            .appendValues(1)
            .appendValues(2)
            .appendValues(1)
            .appendValues(3)
            .bitmap("n")
            .path();
    Path newest = path.resolve(ManifestNames.pathsOf(6).get(0));
    ManifestFile manifest = new ManifestFile(Files.readAllBytes(newest));
    Files.write(
        newest,
        manifest.fileWith(
            manifest.content().toBuilder()
                .setFragments(2, manifest.content().getFragments(2).toBuilder().setId(1))
                .build()));
    List<Path> tables = new ArrayList<>(List.of(path));
    TestTables.shared("upstream-repeated-id.zip")
        .ifPresent(root -> tables.add(root.resolve("wrong_data_version_no_fix.lance")));

    for (Path table : tables) {
      var rows = TestSpark.load(table).toDF("n");
      assertThat(rows.collectAsList().toString())
          .isIn("[[1], [2], [1], [3]]", "[[1], [2], [3], [1]]");
      assertThat(Lake.rows(rows.groupBy("n").count())).containsExactly("1 2", "2 1", "3 1");
    }
    Lake lake = Lake.with(path);
    lake.refuses("DELETE FROM t WHERE n = 2", "two of its fragments have one id");
    assertThat(
            lake.run("CREATE OR REPLACE TABLE t AS SELECT * FROM t", "DELETE FROM t WHERE n = 2")
                .rows("SELECT * FROM t"))
        .containsExactly("1", "1", "3");
  }

  @Test
  void scansInPlaceOfABtreeThatIsPartitionedByRange() {
    TableBuilder table = numbers().commit(OtherWritersTest::indexByRange);

    assertScannedBecause(table.path(), "partitioned by range");
  }

  @Test
  void scansInPlaceOfABtreeOfOverTwoBillionRows() throws IOException {
    Path table = numbers().btree("n").path();
    try (Stream<Path> files = Files.walk(table)) {
      claimRows(
          files.filter(file -> file.endsWith("page_data.lance")).findAny().orElseThrow(), 3L << 30);
    }

    assertScannedBecause(table, "over 2^31 rows");
  }

  private static TableBuilder numbers() {
    return TableBuilder.create(column("n", TableBuilder.INT))
        .append(1000, 1000, row -> new Object[] {row});
  }

  private static void assertScannedBecause(Path table, String reason) {
    try (CapturedLog log = CapturedLog.ofWarnings()) {
      QueryAssert query =
          Twin.of(table, "SELECT 1").assertQuery(QUERY).returns(10L).takesRoutes(0, 0, 1);
      String report =
          new LanceIndexes(spark()).verifyIndexes(table.toString()).collectAsList().toString();

      assertThat(List.of(query.plan(), log.lines().toString(), report))
          .allSatisfy(
              text -> assertThat(text).contains(reason).doesNotContain("damaged", "create_index"));
    }
  }

  /** As a distributed build does it: each range of values gets a data file of its own. */
  private static CreateIndex indexByRange(Dataset dataset) {
    UUID uuid = UUID.randomUUID();
    for (int range = 0; range < 2; range++) {
      try (ArrowArrayStream sorted = ArrowArrayStream.allocateNew(LanceRuntime.allocator())) {
        Data.exportArrayStream(LanceRuntime.allocator(), valuesAndRowIds(range * 500, 500), sorted);
        IndexParams params =
            IndexParams.builder()
                .setScalarIndexParams(BTreeIndexParams.builder().rangeId(range).build())
                .build();
        dataset.createIndex(
            IndexOptions.builder(List.of("n"), IndexType.BTREE, params)
                .withIndexName("n_idx")
                .withIndexUUID(uuid.toString())
                .withPreprocessedData(sorted)
                .build());
      }
    }
    dataset.mergeIndexMetadata(uuid.toString(), IndexType.BTREE, Optional.empty());
    Index index =
        Index.builder()
            .uuid(uuid)
            .name("n_idx")
            .fields(List.of(0))
            .fragments(List.of(0))
            .datasetVersion(dataset.version())
            .indexDetails(
                Proto.Typed.newBuilder()
                    .setTypeUrl("/lance.table.BTreeIndexDetails")
                    .build()
                    .toByteArray())
            .indexType(IndexType.BTREE)
            .build();
    return CreateIndex.builder().withNewIndices(List.of(index)).build();
  }

  private static ArrowReader valuesAndRowIds(int first, int rows) {
    Schema schema =
        new Schema(
            List.of(
                column("value", TableBuilder.INT), column("_rowid", new ArrowType.Int(64, false))));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (VectorSchemaRoot batch = VectorSchemaRoot.create(schema, LanceRuntime.allocator());
        ArrowStreamWriter writer = new ArrowStreamWriter(batch, null, bytes)) {
      for (int row = 0; row < rows; row++) {
        TableBuilder.set(batch.getVector(0), row, first + row);
        ((UInt8Vector) batch.getVector(1)).setSafe(row, first + row);
      }
      batch.setRowCount(rows);
      writer.writeBatch();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    return new ArrowStreamReader(
        new ByteArrayInputStream(bytes.toByteArray()), LanceRuntime.allocator());
  }

  /** A real file of that many rows takes 30 GB. This one gets a new outline over its first page. */
  private static void claimRows(Path file, long rows) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
    int entry = (int) bytes.getLong(bytes.limit() - 24);
    ByteBuffer old = bytes.slice((int) bytes.getLong(entry), (int) bytes.getLong(entry + 8));
    byte[] outline =
        Proto.FileOutline.parseFrom(old).toBuilder().setRows(rows).build().toByteArray();
    bytes.put(0, outline).putLong(entry, 0).putLong(entry + 8, outline.length);
    Files.write(file, bytes.array());
  }
}
