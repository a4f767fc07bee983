package io.lanceidx.spark.options;

import io.lanceidx.core.table.Secrets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * Sorts a statement's {@code TBLPROPERTIES}. Those that describe the table are kept in it. An
 * option holds for that statement alone, and a secret is never stored.
 */
public final class TableProperties {
  private static final String OPTION = "option.";
  private static final Pattern OF_SPARK =
      Pattern.compile(
          "provider|location|owner|external|is_managed_location|table_type|__.*|spark\\.redaction\\.regex");
  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)(.*[^a-z])?(secret|passw(or)?d|pwd|token|credentials?|private.?key)([^a-z](key|id))?|.*(secret|password)");

  /** These options say what to read, so a property of the same name is a description. */
  private static final Set<String> ONLY_READ = Set.of(Options.VERSION, Options.TAG, Options.BRANCH);

  private TableProperties() {}

  /** What a new table keeps. It warns of each secret that is neither kept nor used. */
  public static Map<String, String> keptOf(Map<String, String> given) {
    Map<String, String> kept = new TreeMap<>(given);
    kept.keySet().removeIf(name -> isOption(name) || given.containsKey(OPTION + name));
    List<String> secrets =
        kept.entrySet().stream().filter(TableProperties::isSecret).map(Map.Entry::getKey).toList();
    if (!secrets.isEmpty()) {
      LoggerFactory.getLogger(TableProperties.class)
          .warn("The properties {} look like secrets, and are not kept in the table.", secrets);
    }
    secrets.forEach(kept::remove);
    return kept;
  }

  /** The options for the write that makes it. */
  public static Map<String, String> optionsOf(Map<String, String> given) {
    Map<String, String> options = new HashMap<>();
    given.forEach(
        (name, value) -> {
          if (isOption(name)) {
            options.put(name.replaceFirst("^option\\.", ""), value);
          }
        });
    return options;
  }

  /** The properties of a statement that has just these options. */
  public static Map<String, String> asOptions(Map<String, String> options) {
    Map<String, String> properties = new HashMap<>();
    options.forEach((name, value) -> properties.put(OPTION + name, value));
    return properties;
  }

  /** What Spark may show of a table's stored settings, which other tools write too. */
  public static Map<String, String> shownOf(Map<String, String> stored) {
    Map<String, String> shown = new TreeMap<>(stored);
    shown.entrySet().removeIf(entry -> isOption(entry.getKey()) || isSecret(entry));
    return shown;
  }

  /** For {@code SET TBLPROPERTIES}. */
  public static void requireKept(String name, String value) {
    if (shownOf(Map.of(name, value)).isEmpty()) {
      throw new IllegalArgumentException(
          "A Lance table keeps no option and no secret among its properties, and '%s' looks like one. Give an option to the catalog, the session or the write."
              .formatted(name));
    }
  }

  private static boolean isOption(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return lower.startsWith(OPTION)
        || OF_SPARK.matcher(lower).matches()
        || Options.isOfStore(lower)
        || (Options.isOwn(lower) && !ONLY_READ.contains(lower));
  }

  private static boolean isSecret(Map.Entry<String, String> property) {
    return SECRET.matcher(property.getKey()).matches()
        || Redaction.hides(property.getKey(), "")
        || Pattern.compile(Secrets.LOGIN).matcher(property.getValue()).find();
  }
}
