package io.lanceidx.spark.write;

import static io.lanceidx.spark.testing.TestSpark.spark;
import static io.lanceidx.spark.write.Saves.newTable;
import static io.lanceidx.spark.write.Saves.save;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.indexing.SeparateJvm;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.spark.LanceIndexes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.InvertedIndexParams;

/** Index builds that Lance, left to itself, never ends or can't explain. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
@Tag("slow")
class HardBuildsTest {
  private final Path table = newTable();
  private final LanceIndexes indexes = new LanceIndexes(spark());

  @Test
  void extendsALargeFullTextIndex() {
    save(texts(0, 250_000), "default", table);
    String path = table.toString();
    // In this JVM, Lance may have just one compute thread, and then the first build hangs too.
    new SeparateJvm(
            Map.of("LANCE_CPU_THREADS", "2", "LANCE_FTS_NUM_SHARDS", "1"), Duration.ofMinutes(1))
        .run("Can't build", () -> indexText(path), () -> {});
    save(texts(250_000, 260_000), "append", table);

    Row report = indexes.refreshIndexes(table.toString()).first();

    assertThat(report.<String>getAs("action")).isEqualTo("extended");
    assertThat(indexes.describeIndexes(table.toString()).first().<Double>getAs("coverage")).isOne();
  }

  @Test
  void saysWhatToDoAboutValuesThatAreTooLongToSort() {
    Dataset<Row> rows =
        spark().range(0, 12_000, 1, 1).selectExpr("repeat(md5(STRING(id)), 320) AS text");
    save(rows, "default", table);

    assertThatThrownBy(() -> indexes.createIndex(table.toString(), "text", "btree"))
        .hasMessageContainingAll("values are too long", "LANCE_MEM_POOL_SIZE");
    assertThat(indexes.history(table.toString()).count()).isOne();
  }

  private static void indexText(String path) {
    IndexParams params =
        IndexParams.builder()
            .setScalarIndexParams(
                InvertedIndexParams.builder().baseTokenizer("simple").language("English").build())
            .build();
    IndexOptions options =
        IndexOptions.builder(List.of("text"), IndexType.INVERTED, params).build();
    new TableBuilder(Path.of(path)).change(saved -> saved.createIndex(options));
  }

  /** Nine words a row, of 5,000. */
  private static Dataset<Row> texts(long first, long end) {
    List<String> words =
        IntStream.range(0, 9).mapToObj("'w' || pmod(hash(id, %d), 5000)"::formatted).toList();
    return spark()
        .range(first, end, 1, 1)
        .selectExpr("concat_ws(' ', %s) AS text".formatted(String.join(", ", words)));
  }
}
