package io.lanceidx.core.lance.encode;

import io.lanceidx.core.storage.NameRule;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Pairs given columns off with the table's. */
record NameMatch(NameRule rule) {
  /**
   * For each stored name, its position among the given ones. Throws a {@link ColumnRefusal} unless
   * they pair off.
   */
  int[] match(List<String> given, List<String> stored, String prefix) {
    Map<String, Integer> givenAt = positions(given, prefix);
    Map<String, Integer> storedAt = positions(stored, prefix);
    List<String> extra = given.stream().filter(name -> !storedAt.containsKey(key(name))).toList();
    List<String> missing = stored.stream().filter(name -> !givenAt.containsKey(key(name))).toList();
    if (!extra.isEmpty()) {
      String lacks =
          missing.isEmpty()
              ? ""
              : ", and the DataFrame lacks '%s'".formatted(joined(missing, prefix));
      throw new ColumnRefusal(
          joined(extra, prefix),
          "is not in the table%s. Drop or rename it, or overwrite the table.".formatted(lacks));
    }
    if (!missing.isEmpty()) {
      throw new ColumnRefusal(
          joined(missing, prefix), "is missing from the DataFrame. Add it, if only as lit(null).");
    }
    return stored.stream().map(this::key).mapToInt(givenAt::get).toArray();
  }

  private Map<String, Integer> positions(List<String> names, String prefix) {
    Map<String, Integer> positions = new HashMap<>();
    for (String name : names) {
      if (positions.put(key(name), positions.size()) != null) {
        throw new ColumnRefusal(
            prefix + name,
            "appears twice. Rename one, or set spark.sql.caseSensitive if they differ in case.");
      }
    }
    return positions;
  }

  private String key(String name) {
    return rule == NameRule.EXACT ? name : name.toLowerCase(Locale.ROOT);
  }

  private static String joined(List<String> names, String prefix) {
    return prefix + String.join("', '" + prefix, names);
  }
}
