package io.lanceidx.dev.workload;

import io.lanceidx.dev.DevException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A part of a workload's file: a table, a query, or the header before the first of those.
 *
 * @param name empty for the header
 * @param directives the values of each {@code -- @key value} line, by key, in the file's order
 * @param sql the lines that are no comments, joined by spaces
 */
record Section(String name, Map<String, List<String>> directives, String sql) {
  /**
   * The header, followed by a section for each {@code -- @opener NAME} line.
   *
   * @param headerKeys the directives that the header may hold
   * @param keys those that the other sections may hold
   */
  static List<Section> read(Path file, String opener, List<String> headerKeys, List<String> keys)
      throws IOException {
    List<Section> sections = new ArrayList<>();
    for (String text : ("\n" + Files.readString(file)).split("\n(?=-- @" + opener + " )", -1)) {
      String name = "";
      Map<String, List<String>> directives = new LinkedHashMap<>();
      List<String> sql = new ArrayList<>();
      List<String> allowed = sections.isEmpty() ? headerKeys : keys;
      for (String line : text.lines().map(String::strip).toList()) {
        if (line.startsWith("-- @")) {
          String[] words = line.substring("-- @".length()).split("\\s+", 2);
          if (words.length == 2 && words[0].equals(opener)) {
            name = words[1];
          } else if (words.length == 2 && allowed.contains(words[0])) {
            directives.computeIfAbsent(words[0], key -> new ArrayList<>()).add(words[1]);
          } else {
            throw new DevException(
                file + " has '" + line + "' where it takes one of " + allowed + " and a value.");
          }
        } else if (!line.isEmpty() && !line.startsWith("--")) {
          sql.add(line);
        }
      }
      sections.add(new Section(name, directives, String.join(" ", sql).replaceAll(";$", "")));
    }
    return sections;
  }

  /** This section with the directives of a later one, and with its SQL if it has any. */
  Section amendedBy(Section later) {
    Map<String, List<String>> merged = new LinkedHashMap<>(directives);
    merged.putAll(later.directives);
    return new Section(name, merged, later.sql.isEmpty() ? sql : later.sql);
  }

  /** This section with the placeholders of its SQL and its directives filled. */
  Section filled(Map<String, String> values) {
    Map<String, List<String>> filled = new LinkedHashMap<>();
    directives.forEach(
        (key, lines) ->
            filled.put(key, lines.stream().map(line -> Placeholders.fill(line, values)).toList()));
    return new Section(name, filled, Placeholders.fill(sql, values));
  }

  List<String> lines(String key) {
    return directives.getOrDefault(key, List.of());
  }

  /** A directive's value, which may go on over several lines that each repeat the key. */
  Optional<String> text(String key) {
    return lines(key).stream().reduce((one, next) -> one + " " + next);
  }

  /** The items of a directive that is a list with commas. */
  List<String> items(String key) {
    return text(key).map(text -> List.of(text.split("[,\\s]+"))).orElse(List.of());
  }
}
