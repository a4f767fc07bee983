package io.lanceidx.spark.options;

import io.lanceidx.core.io.S3Settings;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.slf4j.LoggerFactory;

/**
 * What happens to an option that is not ours. One that would have changed which rows are read or
 * kept is refused. Any other is passed to Lance's object store, with a warning if that doesn't know
 * it.
 */
final class ForeignOptions {

  /**
   * Options of Delta, Iceberg, Hudi and lance-spark, without case and punctuation, by their cure.
   */
  private static final Map<String, String> REFUSED =
      Map.of(
          "versionasof|timestampasof|snapshotid|asof(timestamp|version|instant)?|timestamp|ref",
          "Use 'version' or 'tag', or TIMESTAMP AS OF in SQL",
          "readchange(feed|data)|(starting|ending|start|end)(version|timestamp|snapshotid)|streamfromtimestamp"
              + "|hoodiedatasourcereadbegininstanttime",
          "It reads whole versions. For the changes between them, use a Lance tool",
          "replace(where|on|using)|(partition)?overwritemode",
          "To replace some of a table's rows, give their condition as 'replaceWhere'",
          "txn(appid|version)",
          "Use 'txnAppId' and 'txnVersion'",
          "isolationlevel|validatefromsnapshotid",
          "An overwrite replaces whatever other writers have added",
          "(rewritten)?(file)?scantasksetid|pathglobfilter|modified(before|after)",
          "It reads all of a table's files",
          "nearest|fulltextquery",
          "It does no vector or full-text search. Use a Lance tool",
          "writemode|savemode",
          "Choose the mode with mode(...)");

  /** The values with which such an option asks for what happens anyway. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "readchange(feed|data)=false|(partition)?overwritemode=static|isolationlevel=none");

  /** What Spark adds by itself. */
  private static final Pattern EXPECTED =
      Pattern.compile(
          "paths|checkpointlocation|queryname|provider|location|owner|comment|external|is_managed_location|__.*|option\\..*");

  private static final Pattern OF_OTHER_STORES =
      Pattern.compile(
          "(storage\\.|aws_|azure_|google_|oss_|hf_).*|(account|client|tenant|service_account|sas|bearer)(_.*)?"
              + "|access_key|container_name|application_credentials|use_(emulator|azure_cli|fabric_endpoint)");

  private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

  private ForeignOptions() {}

  /** Throws for an option that must not be ignored. The names are in lower case. */
  static void check(Map<String, String> foreign) {
    foreign.forEach(ForeignOptions::refuseIfItMatters);
    List<String> unknown =
        foreign.keySet().stream()
            .filter(name -> !isOfStore(name) && !EXPECTED.matcher(name).matches())
            .filter(WARNED::add)
            .sorted()
            .toList();
    if (!unknown.isEmpty()) {
      LoggerFactory.getLogger(ForeignOptions.class)
          .warn(
              "lance-idx does not know the options {}. They have no effect, unless Lance's object store takes them.",
              unknown);
    }
  }

  static boolean isOfStore(String name) {
    return S3Settings.isSetting(name) || OF_OTHER_STORES.matcher(name).matches();
  }

  private static void refuseIfItMatters(String name, String value) {
    String letters = name.replaceAll("[^a-z0-9]", "");
    if (HARMLESS.matcher(letters + "=" + value.trim().toLowerCase(Locale.ROOT)).matches()) {
      return;
    }
    REFUSED.forEach(
        (pattern, cure) -> {
          if (letters.matches(pattern)) {
            throw refusal(name, cure + ".");
          }
        });
    for (String meant : Options.OF_VERSION) {
      if (resembles(letters, meant)) {
        throw refusal(name, "Did you mean '" + meant + "'?");
      }
    }
  }

  /** A slip of the finger, as in {@code verison}, or a longer form, as in {@code tag_name}. */
  private static boolean resembles(String given, String meant) {
    int slips = meant.equals(Options.VERSION) ? 2 : 1;
    return given.matches("(lance|table|dataset|read|use)?" + meant + "(e?s|id|name|no|num|number)?")
        || Arrays.equals(given.chars().sorted().toArray(), meant.chars().sorted().toArray())
        || new LevenshteinDistance(given.startsWith(meant.substring(0, 1)) ? slips : slips - 1)
                .apply(given, meant)
            >= 0;
  }

  private static IllegalArgumentException refusal(String name, String cure) {
    return new IllegalArgumentException(
        "lance-idx has no option '%s', and ignoring it could change the result. %s"
            .formatted(name, cure));
  }
}
