package io.lanceidx.spark.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.spark.testing.QueryAssert;
import io.lanceidx.spark.testing.Twin;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every type of the {@code types} tables, in rows, in filters and as a key. */
class TypesTest {
  static Stream<Arguments> columns() {
    return Stream.concat(
        Stream.of(Twin.of("java7_types").rows().schema().fields())
            .filter(field -> !(field.dataType() instanceof ArrayType) && !field.name().equals("id"))
            .map(field -> Arguments.of("java7_types", "`" + field.name() + "`")),
        Stream.of("u64", "f16", "f32", "f64", "ts_ns", "meta.lang")
            .map(column -> Arguments.of("py038_types", column)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"py038_types", "java7_types"})
  void readsRowsInAnyBatchSize(String name) {
    Twin.of(name).assertQuery("SELECT * FROM t").matchesPlainSpark();
    Twin.of(name)
        .with("batch_size", "7")
        .assertQuery("SELECT * FROM t WHERE i8 > 0")
        .matchesPlainSpark();
    QueryAssert few =
        Twin.of(name).assertQuery("SELECT * FROM t WHERE id IN (7, 300)").matchesPlainSpark();
    assertThat(few.result().count()).isPositive();
  }

  @ParameterizedTest
  @MethodSource("columns")
  void groupsByAnIndexedColumn(String name, String column) {
    Twin.of(name)
        .assertQuery("SELECT %1$s, COUNT(*) FROM t GROUP BY %1$s".formatted(column))
        .matchesPlainSpark()
        .usesIndex();
  }

  @ParameterizedTest
  @MethodSource("columns")
  @Tag("slow")
  void comparesWithEachOfAColumnsValues(String name, String column) {
    Twin table = Twin.of(name);
    String type = table.rows().selectExpr(column).schema().fields()[0].dataType().sql();
    String text = type.equals("BINARY") ? "hex(" + column + ")" : "CAST(" + column + " AS STRING)";
    List<String> counts = new ArrayList<>(List.of("COUNT(DISTINCT " + column + ")"));
    for (Row value : table.rows().selectExpr(text).distinct().collectAsList()) {
      String quoted =
          value.isNullAt(0)
              ? "NULL"
              : "'" + value.getString(0).replace("\\", "\\\\").replace("'", "\\'") + "'";
      String literal =
          type.equals("BINARY") ? "unhex(" + quoted + ")" : "CAST(" + quoted + " AS " + type + ")";
      counts.add("count_if(%s < %s)".formatted(column, literal));
      counts.add("count_if(%s <=> %s)".formatted(column, literal));
    }
    table
        .assertQuery("SELECT " + String.join(", ", counts) + " FROM t")
        .matchesPlainSpark()
        .usesIndex();
  }

  @ParameterizedTest
  @ValueSource(strings = {"dict", "dec", "large", "bin", "meta.n"})
  void aggregatesAStoredColumn(String column) {
    Twin.of("py038_types")
        .with("aggregate_pushdown", "complete")
        .assertQuery("SELECT COUNT(%1$s), COUNT(DISTINCT %1$s), MAX(%1$s) FROM t".formatted(column))
        .matchesPlainSpark()
        .takesRoutes(0, 0, 3);
  }
}
