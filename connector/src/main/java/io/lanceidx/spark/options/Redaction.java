package io.lanceidx.spark.options;

import io.lanceidx.core.table.Secrets;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Teaches Spark which of Lance's storage options are secrets. Spark hides the values that its
 * patterns match in {@code SET}, plans, its UI and its event log, and the default ones miss most of
 * Lance's.
 */
public final class Redaction {
  /** The ends of the names of the secrets that Lance's stores and catalog services take. */
  private static final String NAMES =
      "(?:access|account|master|sas|customer|api)[_.-]?key(?:_id|_base64)?|secret(?:_id|_key)?|(?:sas|session|bearer|security|storage|hf|aws|auth)_token|storage\\.token|(?:catalog\\.[\\w-]+|setting)\\.headers?\\.[\\w-]+";

  /**
   * The first two letters of each of them. Spark searches every plan of every query, and this makes
   * that five times as fast.
   */
  private static final String START = "(?=[abchmsABCHMS][acefptuwACEFPTUW])";

  /** Spark tries it on a setting's name, and on its value. */
  private static final String OF_SETTINGS = "(?i:" + NAMES + "|" + Secrets.LOGIN + ")";

  private static final Pattern SECRET_SETTING = Pattern.compile(OF_SETTINGS);

  /** A value after such a name, as a statement or a plan prints it. A plan can cut a list short. */
  private static final String OF_TEXT =
      START
          + "(?i:(?:"
          + NAMES
          + ")(?:['\"`]?\\s+(?:=\\s*)?'(?:[^'\\\\]|\\\\.)*+'|['\"`]?\\s+(?:=\\s*)?\"(?:[^\"\\\\]|\\\\.)*+\"|`?(?:\\s*=\\s*|\\s*->\\s*|,Some\\(|,)(?=\\S)(?:Bearer |Basic )?(?:\\{[^}]*}|[^\\s,;)\\]]+)))|"
          + Secrets.LOGIN;

  /**
   * Spark reads this setting from the application. To print a new table's options, it reads it from
   * among those.
   */
  public static final String SETTING = "spark.redaction.regex";

  private Redaction() {}

  /**
   * Whether Spark would hide this setting's value, by the names of the secrets that are known here.
   */
  static boolean hides(String name, String value) {
    return SECRET_SETTING.matcher(name + " " + value).find();
  }

  /** What to add to a new table's options, if they hold a secret that Spark would print. */
  public static Optional<String> patternFor(Map<String, String> options) {

    return Optional.of(
            joined(package$.MODULE$.SECRET_REDACTION_PATTERN().defaultValueString(), OF_SETTINGS))
        .filter(
            any ->
                !options.containsKey(SETTING)
                    && options.entrySet().stream()
                        .anyMatch(option -> hides(option.getKey(), option.getValue())));
  }

  /**
   * For the application, and for the session if there is one. It adds to the user's own patterns.
   */
  public static void coverSecrets() {
    SparkEnv spark = SparkEnv.get();
    if (spark == null) {
      return;
    }
    SparkConf application = spark.conf();
    extend(
        application,
        SETTING,
        package$.MODULE$.SECRET_REDACTION_PATTERN().defaultValueString(),
        OF_SETTINGS);
    extend(
        application,
        "spark.sql.redaction.string.regex",
        application.get("spark.redaction.string.regex", ""),
        OF_TEXT);
  }

  private static void extend(SparkConf application, String setting, String unset, String pattern) {
    application.set(setting, joined(application.get(setting, unset), pattern));
    SparkSession.getActiveSession()
        .foreach(
            session -> {
              SQLConf settings = session.sessionState().conf();
              settings.setConfString(
                  setting, joined(settings.getConfString(setting, unset), pattern));
              return settings;
            });
  }

  private static String joined(String present, String pattern) {
    if (present.contains(pattern)) {
      return present;
    }
    return present.isEmpty() ? pattern : "(?:" + present + ")|" + pattern;
  }
}
