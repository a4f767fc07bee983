package io.lanceidx.spark.faults;

import static io.lanceidx.core.testing.TableBuilder.column;
import static io.lanceidx.spark.testing.TestSpark.spark;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.cache.ReadMetrics.Counter;
import io.lanceidx.core.format.Receipt;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.testing.Lake;
import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.Twin;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

/** An index answers alone only where its history or a receipt proves that it matches its column. */
class ProofsTest {
  private static final String COUNT = "SELECT COUNT(*) FROM t WHERE n = 1";

  private final LanceIndexes upkeep = new LanceIndexes(spark());

  private static TableBuilder numbers(int rows) {
    return TableBuilder.create(column("id", TableBuilder.INT), column("n", TableBuilder.INT))
        .append(rows, rows, row -> new Object[] {row, row % 4});
  }

  private static QueryAssert count(Path table) {
    return Twin.of(table, "SELECT 1").assertQuery(COUNT);
  }

  @Test
  void aFirstQueryReadsTheColumnASecondComparesAndLaterOnesReadNeither() {
    Path table = numbers(100_000).bitmap("n").cleanUp().path();

    assertThat(
            count(table)
                .returns(25_000L)
                .takesRoutes(0, 0, 1)
                .explains("CALL verify_indexes")
                .metric(Counter.ROWS_SCANNED))
        .isEqualTo(100_000);
    assertThat(count(table).returns(25_000L).usesIndex().metric(Counter.ROWS_SCANNED))
        .isEqualTo(100_000);
    assertThat(count(table).returns(25_000L).usesIndex().metric(Counter.ROWS_SCANNED)).isZero();
    assertThat(receipts(table)).isEmpty();
    assertThat(Lake.rows(upkeep.describeIndexes(table.toString()).select("hint")).get(0))
        .contains("verify_indexes");
  }

  @Test
  void expiryKeepsWhatTheHistoryProved() {
    Path table = numbers(100).bitmap("n").delete("id < 8").path();
    assertThat(upkeep.expireVersions(table.toString(), Instant.now()).first().getLong(0))
        .isEqualTo(3);
    count(table).returns(23L).usesIndex().readsNoColumns();
  }

  /** The index has the deleted row under its old value, and a restore brings that row back. */
  @Test
  void aReceiptSaysNothingOfRowsThatWereDeleted() {
    TableBuilder builder =
        numbers(100)
            .bitmap("n")
            .replaceDataFile(row -> new Object[] {row, row == 1 ? 2 : row % 4})
            .delete("id = 1");
    assertThat(Lake.rows(upkeep.verifyIndexes(builder.path().toString()).select("status")))
        .containsExactly("ok");
    count(builder.delete("id = 5").path()).returns(23L).usesIndex().readsNoColumns();

    builder
        .change(
            latest -> {
              try (var earlier = latest.checkoutVersion(4)) {
                earlier.restore();
              }
            })
        .delete("id = 2");
    count(builder.path()).returns(24L).takesRoutes(0, 0, 1);
  }

  @Test
  void aDamagedNewerOrMisplacedReceiptIsNoProofAndNoError() throws IOException {
    Path table = numbers(100).bitmap("n").cleanUp().path();
    upkeep.verifyIndexes(table.toString());
    count(table).returns(25L).readsNoColumns();
    Path file = receipts(table).get(0);
    byte[] sound = Files.readAllBytes(file);
    UUID segment = UUID.fromString(file.getParent().getFileName().toString());
    byte[] flipped = sound.clone();
    flipped[sound.length / 2] ^= 1;
    byte[] newer = sound.clone();
    newer[1] = 2; // The format's version is the first field.
    CRC32C checksum = new CRC32C();
    checksum.update(newer, 0, newer.length - 4);
    ByteBuffer.wrap(newer)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(newer.length - 4, (int) checksum.getValue());

    for (byte[] useless :
        List.of(
            new byte[0],
            flipped,
            newer,
            Receipt.toBytes(UUID.randomUUID(), Receipt.parse(sound, segment).toBuilder()))) {
      Files.write(file, useless);
      count(TestTables.copy(table)).returns(25L).explains("CALL verify_indexes");
    }
  }

  @Test
  void aCheckThatMayNotWriteStillReports() throws IOException {
    Path table = numbers(100).bitmap("n").path();
    try (Stream<Path> segments = Files.list(table.resolve("_indices"))) {
      Files.createDirectories(
          segments.findAny().orElseThrow().resolve(Receipt.FILE).resolve("in the way"));
    }
    try (CapturedLog log = CapturedLog.ofWarnings()) {
      assertThat(Lake.rows(upkeep.verifyIndexes(table.toString()).select("status")))
          .containsExactly("ok");
      assertThat(log.lines()).singleElement().asString().contains("gets no receipt");
    }
  }

  @Test
  void aZoneMapNeedsAProofToo() {
    String high = "SELECT COUNT(*) FROM t WHERE id >= 150";
    Twin sound = Twin.of(numbers(200).zoneMap("id").cleanUp().path(), "SELECT 1");
    assertThat(sound.assertQuery(high).returns(50L).explains("CALL verify_indexes").plan())
        .doesNotContain("ZoneMaps");
    upkeep.verifyIndexes(sound.lance().toString());
    sound.assertQuery(high).returns(50L).explains("ZoneMaps: 150 rows skipped");

    Twin stale =
        sound.at(
            numbers(200)
                .zoneMap("id")
                .replaceDataFile(row -> new Object[] {199 - row, 0})
                .cleanUp()
                .path());
    stale.assertQuery(high).returns(50L);
    assertThat(Lake.rows(upkeep.verifyIndexes(stale.lance().toString()).select("status")))
        .containsExactly("stale");
    stale.assertQuery(high).returns(50L);
  }

  private static List<Path> receipts(Path table) {
    return Stream.of(table.resolve("_indices").toFile().listFiles())
        .map(segment -> segment.toPath().resolve(Receipt.FILE))
        .filter(Files::exists)
        .toList();
  }
}
