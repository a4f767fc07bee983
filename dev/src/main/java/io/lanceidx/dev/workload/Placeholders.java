package io.lanceidx.dev.workload;

import static java.util.stream.Collectors.joining;

import io.lanceidx.dev.DevException;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Fills the placeholders in a workload's SQL. <code>${name}</code> becomes a value, and <code>
 * ${1..3: c#}</code> becomes the list {@code c1, c2, c3}.
 */
final class Placeholders {
  private static final Pattern VALUE = Pattern.compile("\\$\\{(\\w+)}");
  private static final Pattern LIST = Pattern.compile("\\$\\{(\\d+)\\.\\.(\\d+): *([^}]*)}");

  private Placeholders() {}

  static String fill(String text, Map<String, String> values) {
    String filled =
        VALUE.matcher(text).replaceAll(found -> Matcher.quoteReplacement(value(found, values)));
    return LIST.matcher(filled).replaceAll(found -> Matcher.quoteReplacement(list(found)));
  }

  private static String value(MatchResult placeholder, Map<String, String> values) {
    String value = values.get(placeholder.group(1));
    if (value == null) {
      throw new DevException(
          placeholder.group() + " has no value. Those that have one: " + values.keySet());
    }
    return value;
  }

  private static String list(MatchResult placeholder) {
    return IntStream.rangeClosed(
            Integer.parseInt(placeholder.group(1)), Integer.parseInt(placeholder.group(2)))
        .mapToObj(number -> placeholder.group(3).replace("#", Integer.toString(number)))
        .collect(joining(", "));
  }
}
