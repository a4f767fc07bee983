package io.lanceidx.dev.bench;

import java.io.Serializable;
import java.util.List;

/**
 * A query on the view {@code t} whose literal changes from run to run, so no result can be reused.
 *
 * @param label names it in reports, and is unique in a workload
 * @param template the SQL, with {@code ?} for the literal, if it has one
 * @param literals the values that take turns; the first is that of the first run
 */
record Query(String label, String template, List<String> literals) implements Serializable {
  /** Any this many runs in a row use each literal once. */
  static final int CYCLE = 3;

  Query {
    literals = List.copyOf(literals);
    if (CYCLE % literals.size() != 0) {
      throw new IllegalArgumentException(label + " needs 1 or " + CYCLE + " literals.");
    }
  }

  /** A query labelled with its id and its first SQL. */
  static Query of(String id, String template, String... literals) {
    List<String> values = literals.length == 0 ? List.of("") : List.of(literals);
    String brief = template.replace("?", values.get(0)).replaceAll("^SELECT | FROM t\\b", "");
    return new Query(id + " `" + brief + "`", template, values);
  }

  /** The SQL of a run, counted from 0. */
  String sql(int run) {
    return template.replace("?", literals.get(run % literals.size()));
  }
}
