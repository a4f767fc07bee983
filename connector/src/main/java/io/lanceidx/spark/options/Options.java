package io.lanceidx.spark.options;

import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.sql.internal.SQLConf;

/**
 * The options of one table, in any letter case. What is not given falls back, when it is asked for,
 * to the session setting {@code spark.lance_idx.<option>}.
 */
public final class Options {
  public static final String PATH = "path";
  public static final String VERSION = "version";
  public static final String TAG = "tag";
  static final String AGGREGATE_PUSHDOWN = "aggregate_pushdown";
  static final String USE_SCALAR_INDEX = "use_scalar_index";
  static final String VERIFY_INDEXES = "verify_indexes";
  static final String COST_BASED = "cost_based";
  static final String BATCH_SIZE = "batch_size";
  static final String CACHE_SIZE = "cache_size";
  static final String MAX_ROWS_PER_FILE = "max_rows_per_file";
  static final String FILE_FORMAT_VERSION = "file_format_version";

  /** Every other option is for Lance's object store. */
  private static final Set<String> OWN =
      Set.of(
          PATH,
          VERSION,
          TAG,
          AGGREGATE_PUSHDOWN,
          USE_SCALAR_INDEX,
          VERIFY_INDEXES,
          COST_BASED,
          BATCH_SIZE,
          CACHE_SIZE,
          MAX_ROWS_PER_FILE,
          FILE_FORMAT_VERSION);

  /** SQL's SET takes no hyphen without backticks, but the hyphen is what people guess. */
  private static final Pattern SETTING = Pattern.compile("(?i)spark\\.lance[_-]idx\\.(.+)");

  /** Other sources' names for time travel. Ignoring one would silently read another version. */
  private static final Set<String> MISTAKEN = Set.of("versionasof", "timestampasof");

  private final Map<String, String> given;

  private Options(Map<String, String> given) {
    this.given = Map.copyOf(given);
  }

  public static Options of(Map<String, String> given) {
    return new Options(Map.of()).with(given);
  }

  /** These options, overridden by those. */
  public Options with(Map<String, String> overrides) {
    Map<String, String> merged = new HashMap<>(given);
    overrides.forEach(
        (name, value) -> {
          if (value != null) {
            merged.put(name.toLowerCase(Locale.ROOT), value);
          }
        });
    return new Options(merged);
  }

  /** The session's settings, overridden by what was given. */
  Map<String, String> effective() {
    Map<String, String> effective = sessionDefaults();
    effective.putAll(given);
    return effective;
  }

  private static Map<String, String> sessionDefaults() {
    Map<String, String> defaults = new HashMap<>();
    SQLConf.get()
        .settings()
        .forEach(
            (key, value) -> {
              var setting = SETTING.matcher(key);
              if (setting.matches()) {
                defaults.put(setting.group(1).toLowerCase(Locale.ROOT), value);
              }
            });
    return defaults;
  }

  public TableLocation location() {
    String path = given.get(PATH);
    if (path == null) {
      throw new IllegalArgumentException(
          given.containsKey("paths")
              ? "lance-idx reads one table at a time. Load each path, and union them."
              : "lance-idx needs the path of a Lance table: load(path), save(path) or the option 'path'.");
    }
    TableLocation bare = TableLocation.parse(path, Map.of());
    if (bare.localFile("").isPresent()) {
      return bare;
    }
    Map<String, String> storage = new HashMap<>();
    for (Map<String, String> layer : List.of(sessionDefaults(), given)) {
      layer.forEach(
          (name, value) -> {
            if (!OWN.contains(name)) {
              storage.put(StorageOptions.canonicalName(bare, name), value);
            }
          });
    }
    return new TableLocation(bare.uri(), StorageOptions.withHadoopFallback(bare, storage));
  }

  /** A version or tag that was given wins over both of the session's. */
  public VersionSelector selector() {

    Map<String, String> options =
        given.containsKey(VERSION) || given.containsKey(TAG) ? given : sessionDefaults();
    String version = options.get(VERSION);
    String tag = options.get(TAG);
    if (version != null && tag != null) {
      throw new IllegalArgumentException("Give the option 'version' or 'tag', not both.");
    }
    if (version != null) {
      return new VersionSelector.Numbered(
          OptionValues.parse(VERSION, version, "a version number", Long::parseLong));
    }
    return tag == null ? VersionSelector.LATEST : new VersionSelector.Tagged(tag);
  }

  /** Whether those ask for another version than these do. */
  public boolean isMovedBy(Map<String, String> overrides) {
    return of(overrides).given.entrySet().stream()
        .filter(option -> !option.getValue().equals(given.get(option.getKey())))
        .map(Map.Entry::getKey)
        .anyMatch(name -> name.equals(VERSION) || name.equals(TAG));
  }

  /** Throws if a version was asked for: only the latest can be changed. */
  public Options refusingTimeTravel() {
    if (given.containsKey(VERSION) || given.containsKey(TAG)) {
      throw new IllegalArgumentException(
          "Writes and index upkeep work on a Lance table's latest version. Leave out the options 'version' and 'tag'.");
    }
    return refusingForeignTimeTravel();
  }

  /** Throws for a name that other sources use for time travel. */
  public Options refusingForeignTimeTravel() {
    for (String name : MISTAKEN) {
      if (given.containsKey(name)) {
        throw new IllegalArgumentException(
            "lance-idx has no option '%s'. Use 'version' or 'tag', or TIMESTAMP AS OF in SQL."
                .formatted(name));
      }
    }
    return this;
  }
}
