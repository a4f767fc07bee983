package io.lanceidx.spark.options;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Parses one option's text, or says what it should have been. */
final class OptionValues {
  private OptionValues() {}

  /** {@code parser} throws an {@link IllegalArgumentException} for text that it doesn't take. */
  static <T> T parse(String name, String text, String expected, Function<String, T> parser) {
    try {
      return parser.apply(text.trim());
    } catch (IllegalArgumentException invalid) {
      throw new IllegalArgumentException(
          "The lance-idx option '%s' must be %s, not '%s'.".formatted(name, expected, text));
    }
  }

  static <E extends Enum<E>> E choice(Map<String, String> options, String name, E fallback) {
    Class<E> type = fallback.getDeclaringClass();
    String choices =
        Arrays.stream(type.getEnumConstants())
            .map(choice -> choice.name().toLowerCase(Locale.ROOT))
            .collect(joining(", "));
    return parse(
        name,
        options.getOrDefault(name, fallback.name()),
        "one of " + choices,
        text -> Enum.valueOf(type, text.toUpperCase(Locale.ROOT)));
  }

  /** A switch that is on unless it is set. */
  static boolean isOn(Map<String, String> options, String name) {
    return choice(options, name, Switch.TRUE) == Switch.TRUE;
  }

  static int positive(String text) {
    int number = Integer.parseInt(text);
    if (number < 1) {
      throw new IllegalArgumentException();
    }
    return number;
  }

  private enum Switch {
    TRUE,
    FALSE
  }
}
