package io.lanceidx.spark.options;

import io.lanceidx.core.table.Secrets;
import java.util.HashMap;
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

  /**
   * The end of a secret's name, once its words are apart. "tokenizer" and "primary key" are none.
   */
  private static final Pattern SECRET_NAME =
      Pattern.compile(
          "(?i)(secret|passw(or)?d|passphrase|\\bpwd|\\btoken|credentials?|authorization|\\b(private|encryption|signing) key)( (key|id))?$");

  /** A login in a URL, or a secret in a connection string. */
  private static final Pattern SECRET_VALUE =
      Pattern.compile(
          Secrets.LOGIN
              + "|(?i)((account|access|api)_?key|password|\\bpwd|secret|\\bsig(nature)?|token)=\\S");

  /** These options say what to read, so a property of the same name is a description. */
  private static final Set<String> ONLY_READ = Set.of(Options.VERSION, Options.TAG, Options.BRANCH);

  private TableProperties() {}

  /**
   * What a new table keeps. It warns of each property that it leaves out for looking like a secret
   * or a storage option.
   */
  public static Map<String, String> keptOf(Map<String, String> given) {
    Map<String, String> described = new TreeMap<>(given);
    described
        .keySet()
        .removeIf(
            name ->
                given.containsKey(OPTION + name)
                    || (isOption(name) && !Options.isOfStore(name.toLowerCase(Locale.ROOT))));
    Map<String, String> kept = shownOf(described);
    described.keySet().removeAll(kept.keySet());
    if (!described.isEmpty()) {
      LoggerFactory.getLogger(TableProperties.class)
          .warn(
              "The properties {} look like secrets or storage options, and are not kept in the table.",
              described.keySet());
    }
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
    String words =
        property.getKey().replaceAll("[^\\p{Alnum}]+|(?<=\\p{Lower})(?=\\p{Upper})", " ");
    return SECRET_NAME.matcher(words).find()
        || Redaction.hides(property.getKey(), "")
        || SECRET_VALUE.matcher(property.getValue()).find();
  }
}
