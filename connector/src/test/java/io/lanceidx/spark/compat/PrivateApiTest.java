package io.lanceidx.spark.compat;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.spark.testing.TestSpark;
import io.lanceidx.spark.testing.Twin;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A Spark that lacks one of the private parts is slower, and never wrong. */
class PrivateApiTest {
  private static final String JOIN =
      "SELECT name, COUNT(*) FROM t JOIN (VALUES (true, 'yes'), (false, 'no')) d(flag, name) ON paid = flag GROUP BY 1";
  private static final String SORTED = "SELECT country, COUNT(*) FROM t GROUP BY 1 ORDER BY 1";

  /** A query, and what its plan shows only if the shortcut is taken. */
  private static final Map<PrivateApi, List<String>> SHORTCUTS =
      Map.of(
          PrivateApi.PLAN_REWRITES, List.of(SORTED, "PushedAggregates"),
          PrivateApi.JOIN_COPIES, List.of(JOIN, "late keys"),
          PrivateApi.EXPAND_COPIES,
              List.of(
                  "SELECT country, COUNT(*) FROM t GROUP BY ROLLUP(country)", "PushedAggregates"),
          PrivateApi.GENERATE_COPIES,
              List.of(
                  "SELECT part, COUNT(*) FROM t LATERAL VIEW explode(split(country, '')) AS part GROUP BY 1",
                  "PushedAggregates"),
          PrivateApi.SORT_COPIES, List.of(SORTED, "], false, 0"),
          PrivateApi.DRIVER_STEPS, List.of(SORTED, "AnswerOnDriver"),
          PrivateApi.HASH_JOINS,
              List.of(
                  "SELECT a.id FROM t a JOIN t b ON a.id = b.amount AND a.status < b.status",
                  "ShuffledHashJoin"));

  private final Twin table = Twin.of("py038_deleted");

  @Test
  void everyPartPassesItsTestOnThisSpark() {
    assertThat(PrivateApi.OFF)
        .containsExactlyElementsOf(
            TestSpark.spark().version().startsWith("3.")
                ? List.of(PrivateApi.SESSION_CATALOG)
                : List.of());
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"EXECUTOR_LIST", "SESSION_CATALOG"})
  void aPartThatFailsTurnsOffOnlyItsShortcut(PrivateApi api) {
    String sql = SHORTCUTS.get(api).get(0);
    String mark = SHORTCUTS.get(api).get(1);
    table.assertQuery(sql).matchesPlainSpark().explains(mark);
    try {
      assertThat(
              api.attempt(
                  () -> {
                    throw new NoSuchMethodError("gone from this Spark");
                  }))
          .isEmpty();

      assertThat(table.assertQuery(sql).matchesPlainSpark().plan()).doesNotContain(mark);
      table
          .assertQuery("SELECT COUNT(DISTINCT country) FROM t")
          .matchesPlainSpark()
          .pushesAggregate()
          .usesIndex();
    } finally {
      PrivateApi.OFF.remove(api);
    }
  }

  @Test
  void seesAConstructorThatLacksAParameter() {
    assertThat(PlanCopies.has(Sort.class, "order", "global")).isTrue();
    assertThat(PlanCopies.has(Sort.class, "order", "isGlobal")).isFalse();
  }
}
