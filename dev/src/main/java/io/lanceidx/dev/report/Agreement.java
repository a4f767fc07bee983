package io.lanceidx.dev.report;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.engine.Contender;
import java.util.List;

/** The check that contenders gave the same answers. Spark's floor reads other data. */
public final class Agreement {
  private Agreement() {}

  /** Fails on the first difference, and otherwise says what was compared. */
  public static String check(Results results) {
    List<Run> runs =
        results.runs().stream().filter(run -> run.contender() != Contender.FLOOR).toList();
    for (int i = 0; i < runs.size(); i++) {
      for (Run other : runs.subList(0, i)) {
        compare(runs.get(i), other);
      }
    }
    return runs.size() < 2
        ? "No answers were compared: that takes two contenders."
        : "The answers of " + runs.size() + " contenders agree.";
  }

  private static void compare(Run one, Run other) {
    for (Measurement measured : one.measurements()) {
      other
          .of(measured.query())
          .ifPresent(
              theirs ->
                  measured
                      .answers()
                      .forEach(
                          (sql, rows) ->
                              compare(
                                  sql,
                                  one,
                                  rows,
                                  other,
                                  theirs.answers().getOrDefault(sql, rows))));
    }
  }

  private static void compare(
      String sql, Run one, List<String> rows, Run other, List<String> otherRows) {
    if (!rows.equals(otherRows)) {
      throw new DevException(
          "Answers differ for "
              + sql
              + describe(one, rows, otherRows)
              + describe(other, otherRows, rows));
    }
  }

  private static String describe(Run run, List<String> rows, List<String> otherRows) {
    List<String> own = rows.stream().filter(row -> !otherRows.contains(row)).limit(3).toList();
    return "\n  " + run.contender().title() + ": " + rows.size() + " rows; only here: " + own;
  }
}
