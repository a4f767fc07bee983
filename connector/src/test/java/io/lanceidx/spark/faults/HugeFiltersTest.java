package io.lanceidx.spark.faults;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.spark.testing.Twin;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class HugeFiltersTest {
  private final Twin table = Tables.sample();

  @Test
  void answersAnInListOfAHundredThousandFromTheIndex() {
    Object[] evens = IntStream.range(0, 100_000).mapToObj(i -> 2 * i).toArray();

    table
        .assertQuery("a long IN", rows -> rows.where(col("n").isin(evens)).groupBy().count())
        .returns(table.rows().where("n % 2 = 0").count())
        .usesIndex();
  }

  @Test
  void answersAChainOfAThousandOrsFromTheIndex() throws Exception {
    Column any =
        IntStream.range(0, 1000).mapToObj(i -> col("n").equalTo(2 * i)).reduce(Column::or).get();

    onALargeStack(
        () ->
            table
                .assertQuery("a long OR", rows -> rows.where(any).groupBy().count())
                .returns(table.rows().where("n % 2 = 0").count())
                .usesIndex());
  }

  @Test
  void leavesAFilterNestedAThousandDeepToSpark() throws Exception {
    Column nested = col("n").equalTo(0);
    for (int depth = 1; depth < 1000; depth++) {
      nested =
          depth % 2 == 0 ? col("n").equalTo(depth).or(nested) : col("id").gt(-depth).and(nested);
    }
    Column filter = nested;

    // Only the plan: Spark's own tasks need a larger stack than the default to run such a filter.
    onALargeStack(
        () ->
            assertThat(
                    table
                        .load()
                        .where(filter)
                        .groupBy()
                        .count()
                        .queryExecution()
                        .optimizedPlan()
                        .toString())
                .contains("Filter ", "RelationV2"));
  }

  /** Spark's analyzer recurses once a level. */
  private static void onALargeStack(Runnable work) throws Exception {
    CompletableFuture.runAsync(work, task -> new Thread(null, task, "deep", 256 << 20).start())
        .get();
  }
}
