package io.lanceidx.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.spark.testing.Twin;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A damaged index costs time; a damaged deletion file is an error. Neither gives a wrong number.
 */
@Tag("slow")
class DamagedFilesTest {
  static Stream<Arguments> indexFiles() {
    return Arrays.stream(Damage.values())
        .flatMap(
            damage ->
                Stream.of(
                    Arguments.of(damage, "/bitmap_page_lookup.lance", "tag_idx"),
                    Arguments.of(damage, "/page_lookup.lance", "n_idx"),
                    Arguments.of(damage, "/page_data.lance", "n_idx")));
  }

  @ParameterizedTest
  @MethodSource("indexFiles")
  void scansInPlaceOfADamagedIndexAndWarnsOnce(Damage damage, String file, String index)
      throws IOException {
    Twin table = Tables.sample();
    damage.applyTo(table.lance(), file);

    try (CapturedLog log = CapturedLog.ofWarnings()) {
      table.assertQuery(Tables.BOTH_INDEXES).matchesPlainSpark().takesRoutes(0, 0, 2);
      table.assertQuery("SELECT id FROM t WHERE tag = 't1' AND n = 7").matchesPlainSpark();

      assertThat(log.lines())
          .singleElement()
          .asString()
          .contains("Index '" + index + "'", table.lance().toString(), "create_index");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"/bitmap_page_lookup.lance", "/page_data.lance"})
  void scansWhenAnIndexGoesAfterPlanning(String file) throws IOException {
    Twin table = Tables.sample();
    Dataset<Row> query = table.load().where("tag = 't1' AND n < 50").groupBy().count();
    query.queryExecution().executedPlan();
    Damage.MISSING.applyTo(table.lance(), file);

    assertThat(query.collectAsList())
        .containsExactly(RowFactory.create(table.rows().where("tag = 't1' AND n < 50").count()));
  }

  static Stream<Arguments> deletionFiles() {
    return Arrays.stream(Damage.values())
        .flatMap(damage -> Stream.of(Arguments.of(damage, ".bin"), Arguments.of(damage, ".arrow")));
  }

  @ParameterizedTest
  @MethodSource("deletionFiles")
  void namesTheTableAndADamagedDeletionFile(Damage damage, String kind) throws IOException {
    Twin table = Tables.sample();
    String file = damage.applyTo(table.lance(), kind).get(0).getFileName().toString();

    for (String sql :
        List.of(
            Tables.BOTH_INDEXES, "SELECT id FROM t", "SELECT tag FROM t WHERE id % 1000 = 10")) {
      assertThatThrownBy(() -> table.assertQuery(sql))
          .as(sql)
          .hasMessageContainingAll(table.lance().toString(), file);
    }
  }

  @Test
  void namesADeletionFileThatLiesBeforeTheRowsThatAreTaken() throws IOException {
    Twin table = Tables.sample();
    String file = Damage.ZEROED.applyTo(table.lance(), ".bin").get(0).getFileName().toString();

    assertThatThrownBy(() -> table.assertQuery("SELECT id FROM t WHERE n = 7 AND tag = 't1'"))
        .hasMessageContainingAll(table.lance().toString(), file);
  }

  @ParameterizedTest
  @EnumSource(names = {"MISSING", "EMPTY", "HEAD_CUT", "TAIL_CUT", "ZEROED"})
  void namesTheTableOfADamagedDataFile(Damage damage) throws IOException {
    Twin table = Tables.sample();
    String file =
        Engine.ofJvm()
            .snapshots()
            .latest(TableLocation.of(table.lance()))
            .fragments()
            .get(1)
            .dataFiles()
            .get(0);
    damage.applyTo(table.lance(), file);

    for (String sql : List.of("SELECT id FROM t", "SELECT id FROM t WHERE n = 7 AND tag = 't1'")) {
      assertThatThrownBy(() -> table.assertQuery(sql))
          .hasMessageContaining(table.lance().toString());
    }
  }
}
