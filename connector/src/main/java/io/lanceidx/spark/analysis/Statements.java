package io.lanceidx.spark.analysis;

import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.options.Options;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias$;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import scala.Option;

/**
 * Runs SQL's statements on a table that is given by its options, and so needs no name. Users' text
 * is parsed by itself, or quoted.
 */
public record Statements(SparkSession spark, Options table) {
  /** The values and the condition are SQL expressions. */
  public void update(Map<String, String> values, String condition) {
    List<Assignment> assignments =
        values.entrySet().stream()
            .map(value -> new Assignment(parsed(value.getKey()), parsed(value.getValue())))
            .toList();
    run(new UpdateTable(target(), Catalyst.seq(assignments), Option.apply(parsed(condition))));
  }

  public void upsert(Dataset<?> rows, List<String> keys) {
    if (keys.isEmpty()) {
      throw new IllegalArgumentException("Name the columns that tell the table's rows apart.");
    }
    String match =
        keys.stream()
            .map(key -> "t.`%s` = s.`%1$s`".formatted(key.replace("`", "``")))
            .collect(Collectors.joining(" AND "));
    LogicalPlan merge =
        parse(
            parser ->
                parser.parsePlan(
                    "MERGE INTO t USING s ON "
                        + match
                        + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"));
    run(
        merge.withNewChildren(
            Catalyst.seq(
                List.of(
                    SubqueryAlias$.MODULE$.apply("t", target()),
                    SubqueryAlias$.MODULE$.apply("s", rows.queryExecution().analyzed())))));
  }

  private LogicalPlan target() {
    return table.reader(spark).load().queryExecution().analyzed();
  }

  private interface Parsing<T> {
    T with(ParserInterface parser) throws ParseException;
  }

  private Expression parsed(String text) {
    return parse(parser -> parser.parseExpression(text));
  }

  private <T> T parse(Parsing<T> parsing) {
    try {
      return parsing.with(spark.sessionState().sqlParser());
    } catch (ParseException malformed) {
      throw new IllegalArgumentException(malformed.getMessage(), malformed);
    }
  }

  private void run(LogicalPlan statement) {
    Catalyst.execution(spark, statement).assertCommandExecuted();
  }
}
