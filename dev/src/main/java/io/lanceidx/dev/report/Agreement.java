package io.lanceidx.dev.report;

import io.lanceidx.dev.engine.Answer;
import io.lanceidx.dev.engine.Contender;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The check that contenders gave the same answers. Spark's floor reads other data. */
public final class Agreement {
  private Agreement() {}

  /** A line for each SQL text and contender whose answer is not the first contender's. */
  public static List<String> differences(Results results) {
    List<Run> runs = compared(results);
    List<String> differences = new ArrayList<>();
    for (Run other : runs.stream().skip(1).toList()) {
      Map<String, Answer> theirs = other.answers();
      runs.get(0)
          .answers()
          .forEach(
              (sql, answer) ->
                  answer
                      .differenceFrom(theirs.getOrDefault(sql, new Answer(List.of())))
                      .map(
                          difference ->
                              "- `%s`: %s and %s give %s."
                                  .formatted(
                                      sql,
                                      runs.get(0).contender().title(),
                                      other.contender().title(),
                                      difference))
                      .ifPresent(differences::add));
    }
    return differences;
  }

  static String verdict(Results results) {
    int contenders = compared(results).size();
    List<String> differences = differences(results);
    if (!differences.isEmpty()) {
      return "**ANSWERS DIFFER.**\n\n" + String.join("\n", differences);
    }
    return contenders < 2
        ? "No answers were compared: that takes two contenders."
        : "The answers of " + contenders + " contenders agree.";
  }

  private static List<Run> compared(Results results) {
    return results.runs().stream().filter(run -> run.contender() != Contender.FLOOR).toList();
  }
}
