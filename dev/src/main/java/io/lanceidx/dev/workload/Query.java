package io.lanceidx.dev.workload;

import io.lanceidx.dev.DevException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A query whose constants change from run to run, so that no result can be reused.
 *
 * @param variants the SQL with each set of constants; the first is that of the first run
 */
public record Query(String name, List<String> variants) implements Serializable {
  static final List<String> DIRECTIVES = List.of("vary");

  private static final int LONGEST_SHOWN_SQL = 100;

  public Query {
    variants = List.copyOf(variants);
  }

  /** Each {@code @vary NAME A | B | C} gives a placeholder its values. All advance together. */
  static Query of(Section section) {
    List<Map<String, String>> constants = new ArrayList<>();
    for (String line : section.lines("vary")) {
      String[] words = line.split("\\s+", 2);
      String[] values = words[words.length - 1].split("\\s+\\|\\s+", -1);
      if (!section.sql().contains("${" + words[0] + "}")
          || (!constants.isEmpty() && constants.size() != values.length)) {
        throw new DevException(
            "Query %s must use ${%s}, and list as many values for it as for its other constants."
                .formatted(section.name(), words[0]));
      }
      for (int i = 0; i < values.length; i++) {
        if (constants.size() == i) {
          constants.add(new HashMap<>());
        }
        constants.get(i).put(words[0], values[i]);
      }
    }
    if (constants.isEmpty()) {
      constants.add(Map.of());
    }
    return new Query(
        section.name(),
        constants.stream().map(values -> Placeholders.fill(section.sql(), values)).toList());
  }

  /** The SQL of a run, counted from 0. */
  public String sql(int run) {
    return variants.get(run % variants.size());
  }

  /** Its name in reports, with its SQL where that is short. */
  public String label() {
    String brief = sql(0).replaceAll("^SELECT | FROM t\\b", "");
    return brief.length() > LONGEST_SHOWN_SQL ? name : name + " `" + brief + "`";
  }
}
