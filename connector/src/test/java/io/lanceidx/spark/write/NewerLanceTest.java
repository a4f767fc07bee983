package io.lanceidx.spark.write;

import static io.lanceidx.spark.testing.TestSpark.load;
import static io.lanceidx.spark.testing.TestSpark.spark;
import static io.lanceidx.spark.write.Saves.assertHolds;
import static io.lanceidx.spark.write.Saves.ids;
import static io.lanceidx.spark.write.Saves.newTable;
import static io.lanceidx.spark.write.Saves.save;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A change keeps what a newer Lance has put in a table, or is refused. */
class NewerLanceTest {
  private static final int FOOTER_BYTES = 16;

  /** Field 10 of a manifest, the writer flags, with the value 2^20. */
  private static final byte[] UNKNOWN_FLAG = {10 << 3, (byte) 0x80, (byte) 0x80, 0x40};

  private final LanceIndexes indexes = new LanceIndexes(spark());

  @Test
  void keepsAnIndexOfAnUnknownVersion() {
    Path table = withNewIndex();
    String path = table.toString();

    assertRefused("would erase index 'text_idx'", () -> save(load(table), "append", table));
    assertRefused("would erase index 'text_idx'", () -> indexes.createIndex(path, "c"));
    assertThat(indexes.refreshIndexes(path).first().<String>getAs("action")).isEqualTo("unchanged");

    assertThat(indexes.history(path).count()).isEqualTo(2);
    assertThat(indexNames(table)).containsExactly("text_idx");
  }

  @Test
  void dropsItOnRequest() {
    Path table = withNewIndex();

    indexes.dropIndex(table.toString(), "text_idx");

    assertThat(indexNames(table)).isEmpty();
    save(load(table), "append", table);
    assertThat(load(table).count()).isEqualTo(200);
  }

  @Test
  void overwritesItLikeAnyIndex() {
    Path table = withNewIndex();
    save(ids(0, 3), "overwrite", table);
    assertHolds(table, ids(0, 3));
    assertThat(indexNames(table)).isEmpty();
  }

  @Test
  void changesNoTableWithAnUnknownWriterFlag() throws IOException {
    Path table = newTable();
    String path = table.toString();
    save(ids(0, 10), "default", table);
    new TableBuilder(table).bitmap("id");
    save(ids(10, 20), "append", table);
    addUnknownFlag(table);

    assertRefused("writer flags 1048576", () -> save(ids(0, 1), "append", table));
    assertRefused("writer flags 1048576", () -> save(ids(0, 1), "overwrite", table));
    assertRefused("writer flags 1048576", () -> indexes.createIndex(path, "id"));
    assertRefused("writer flags 1048576", () -> indexes.refreshIndexes(path));
    assertRefused("writer flags 1048576", () -> indexes.dropIndex(path, "id_idx"));

    assertThat(indexes.history(path).count()).isEqualTo(3);
    assertHolds(table, ids(0, 20));
  }

  private static Path withNewIndex() {
    return TestTables.copy(TestTables.faultyLance("db12_new_index_version"));
  }

  private List<String> indexNames(Path table) {
    return indexes.describeIndexes(table.toString()).collectAsList().stream()
        .map(index -> index.<String>getAs("name"))
        .toList();
  }

  private static void assertRefused(String message, Runnable change) {
    assertThatThrownBy(change::run).hasMessageContaining(message);
  }

  /** The protobuf ends where the footer starts, and a field's last value is the one that counts. */
  private static void addUnknownFlag(Path table) throws IOException {
    Path newest;
    try (Stream<Path> files = Files.list(table.resolve("_versions"))) {
      newest = files.min(Comparator.naturalOrder()).orElseThrow();
    }
    byte[] old = Files.readAllBytes(newest);
    int footer = old.length - FOOTER_BYTES;
    ByteBuffer patched =
        ByteBuffer.allocate(old.length + UNKNOWN_FLAG.length).order(ByteOrder.LITTLE_ENDIAN);
    patched.put(old, 0, footer).put(UNKNOWN_FLAG).put(old, footer, FOOTER_BYTES);
    int lengthAt = (int) patched.getLong(footer + UNKNOWN_FLAG.length);
    patched.putInt(lengthAt, patched.getInt(lengthAt) + UNKNOWN_FLAG.length);
    Files.write(newest, patched.array());
  }
}
