package io.lanceidx.spark.options;

import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.table.Registration;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * The options of one table, in any letter case. What is not given falls back, when it is asked for,
 * to the session setting {@code spark.lance_idx.<option>}.
 */
public final class Options {
  /** The name of the data source, and of its catalog of paths. */
  public static final String SOURCE = "lance-idx";

  public static final String PATH = "path";
  public static final String VERSION = "version";
  public static final String TAG = "tag";
  public static final String BRANCH = "branch";
  static final String AGGREGATE_PUSHDOWN = "aggregate_pushdown";
  static final String USE_SCALAR_INDEX = "use_scalar_index";
  static final String VERIFY_INDEXES = "verify_indexes";
  static final String COST_BASED = "cost_based";
  static final String ANSWER_ON_DRIVER = "answer_on_driver";
  static final String BATCH_SIZE = "batch_size";
  static final String CACHE_SIZE = "cache_size";
  static final String MAX_ROWS_PER_FILE = "max_rows_per_file";
  static final String MAX_ROWS_PER_SEGMENT = "max_rows_per_segment";
  static final String FILE_FORMAT_VERSION = "file_format_version";
  static final String ACCELERATE_LANCE_SPARK = "accelerate_lance_spark";
  private static final String WRITE_MODE = "write_mode";
  static final String REPLACE_WHERE = "replacewhere";
  static final String WRITER = "txnappid";
  static final String BATCH = "txnversion";

  /** As a session's setting, one of these would also change what every later write does. */
  private static final Set<String> OF_ONE_WRITE = Set.of(REPLACE_WHERE, WRITER, BATCH);

  /** Internal: marks a table that the optimizer rule has put in place of one of lance-spark's. */
  public static final String STANDS_IN = "__stands_in";

  /** Every other option is for Lance's object store. */
  private static final Set<String> OWN =
      Set.of(
          PATH,
          VERSION,
          TAG,
          BRANCH,
          AGGREGATE_PUSHDOWN,
          USE_SCALAR_INDEX,
          VERIFY_INDEXES,
          COST_BASED,
          ANSWER_ON_DRIVER,
          BATCH_SIZE,
          CACHE_SIZE,
          MAX_ROWS_PER_FILE,
          MAX_ROWS_PER_SEGMENT,
          FILE_FORMAT_VERSION,
          ACCELERATE_LANCE_SPARK,
          WRITE_MODE,
          REPLACE_WHERE,
          WRITER,
          BATCH);

  /** SQL's SET takes no hyphen without backticks, but the hyphen is what people guess. */
  private static final Pattern SETTING = Pattern.compile("(?i)spark\\.lance[_-]idx\\.(.+)");

  static final List<String> OF_VERSION = List.of(VERSION, TAG, BRANCH);

  /** lance-spark's names for options of ours. */
  private static final Map<String, String> ALIASES = Map.of("max_row_per_file", MAX_ROWS_PER_FILE);

  private final Map<String, String> given;
  private final @Nullable Instant asOf;

  private Options(Map<String, String> given, @Nullable Instant asOf) {
    this.asOf = asOf;
    this.given = Map.copyOf(given);
  }

  public static Options of(Map<String, String> given) {
    return new Options(Map.of(), null).with(given);
  }

  /** A copy of these options with the overrides applied. */
  public Options with(Map<String, String> overrides) {
    Map<String, String> merged = new HashMap<>(given);
    overrides.forEach(
        (name, value) -> {
          if (value != null && !name.endsWith(Redaction.SETTING)) {
            String lower = name.toLowerCase(Locale.ROOT);
            merged.put(ALIASES.getOrDefault(lower, lower), value);
          }
        });
    return new Options(merged, asOf);
  }

  /** These options with those of a statement that changes the table, which can't name another. */
  public Options withThoseOfChange(Map<String, String> overrides) {
    Options merged = with(overrides);
    if (!merged.location().uri().equals(location().uri())) {
      throw new IllegalArgumentException(
          "The option 'path' names %s, but the statement changes Lance table %s. Leave the option out."
              .formatted(merged.location(), location()));
    }
    return merged;
  }

  public Options at(String path) {
    return with(Map.of(PATH, path));
  }

  /** These options, for the table that a catalog has found. */
  public Options at(TableLocation table) {
    Registration entry = table.registration();
    return at(table.uri()).with(entry == null ? Map.of() : RegistrationOptions.of(entry));
  }

  /** Whether lance-idx itself reads an option of this name, which is in lower case. */
  public static boolean isOwn(String name) {
    return OWN.contains(ALIASES.getOrDefault(name, name));
  }

  /** Whether one of Lance's object stores does. */
  public static boolean isOfStore(String name) {
    return ForeignOptions.isOfStore(name);
  }

  public boolean acceleratesLanceSpark() {
    return OptionValues.isOn(effective(), ACCELERATE_LANCE_SPARK);
  }

  /** Its {@code load()} gives the table. */
  public DataFrameReader reader(SparkSession spark) {
    return spark.read().format(SOURCE).options(given);
  }

  /** Without the session's settings. */
  public Map<String, String> given() {
    return given;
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
    requireNoneOfOneWrite(defaults, "a session");
    return defaults;
  }

  /** For the settings of a session, a catalog or a table, whose names are in lower case. */
  public static void requireNoneOfOneWrite(Map<String, String> settings, String owner) {
    if (!Collections.disjoint(settings.keySet(), OF_ONE_WRITE)) {
      throw new IllegalArgumentException(
          "replaceWhere, txnAppId and txnVersion are options of one write, and can't be settings of %s."
              .formatted(owner));
    }
  }

  /** The SQL condition of the rows that an overwrite is to replace, if not all. */
  public Optional<String> replacedPart() {
    return Optional.ofNullable(given.get(REPLACE_WHERE));
  }

  /** As it was given. */
  public String path() {
    String path = given.get(PATH);
    if (path == null) {
      throw new IllegalArgumentException(
          given.containsKey("paths")
              ? "lance-idx reads one table at a time. Load each path, and union them."
              : "lance-idx needs the path of a Lance table: load(path), save(path) or the option 'path'.");
    }
    return path;
  }

  public TableLocation location() {
    TableLocation bare = TableLocation.parse(path(), Map.of());
    Map<String, String> storage = new HashMap<>();
    for (Map<String, String> layer : List.of(sessionDefaults(), given)) {
      Map<String, String> foreign = new HashMap<>(layer);
      foreign.keySet().removeIf(name -> isOwn(name) || RegistrationOptions.isOne(name));
      ForeignOptions.check(foreign);
      foreign.forEach((name, value) -> storage.put(storageName(bare, name), value));
    }
    TableLocation table =
        switch (bare.store()) {
          case LOCAL -> bare;
          case S3 ->
              new TableLocation(bare.uri(), new HadoopSettings(bare).completeS3(storage), Map.of());
          case OTHER ->
              new TableLocation(bare.uri(), storage, new HadoopSettings(bare).ofFileSystems());
        };
    return RegistrationOptions.in(given).map(table::registeredAs).orElse(table);
  }

  /** S3 options have several spellings. With one, an option can override a session setting. */
  private static String storageName(TableLocation table, String name) {
    String bare = name.replaceFirst("^storage\\.", "");
    return table.store() == TableLocation.Store.S3 ? S3Settings.bareName(bare) : bare;
  }

  /** The location of a table that is to be changed, which only its latest version can be. */
  public TableLocation locationToChange() {
    TableLocation table = refusingTimeTravel().location().requireUnmanaged();
    if (table.store() == TableLocation.Store.S3) {
      new HadoopSettings(table).requireEncryptable();
    }
    return table;
  }

  /** These options, for the last version that was committed by a time. */
  public Options asOf(Instant time) {
    return new Options(given, time);
  }

  /**
   * A version, tag or branch that was given wins over the session's version and tag. A number or a
   * time that comes without a branch is one of the session's branch.
   */
  public VersionSelector selector() {
    Map<String, String> options =
        asOf != null || OF_VERSION.stream().anyMatch(given::containsKey)
            ? given
            : sessionDefaults();
    String version = options.get(VERSION);
    String tag = options.get(TAG);
    if (asOf != null && (version != null || tag != null)) {
      throw new IllegalArgumentException("Give a time, a 'version' or a 'tag', not two of them.");
    }
    if (tag != null) {
      if (version != null || options.containsKey(BRANCH)) {
        throw new IllegalArgumentException(
            "Give the option '%s' or 'tag', not both."
                .formatted(version == null ? BRANCH : VERSION));
      }
      return new VersionSelector.Tagged(tag);
    }
    VersionSelector selector =
        asOf == null ? VersionSelector.LATEST : new VersionSelector.AsOf(asOf);
    if (version != null) {
      selector =
          new VersionSelector.Numbered(
              OptionValues.parse(VERSION, version, "a version number", Long::parseLong));
    }
    return isOnMain() ? selector : new VersionSelector.OnBranch(branch(), selector);
  }

  private String branch() {
    return effective().getOrDefault(BRANCH, VersionSelector.MAIN_BRANCH);
  }

  private boolean isOnMain() {
    return branch().equals(VersionSelector.MAIN_BRANCH);
  }

  /**
   * Whether the overrides ask for another version of the table than these options do. Throws for an
   * unknown option that must not be ignored.
   */
  public boolean isMovedBy(Map<String, String> overrides) {
    Map<String, String> changed = new HashMap<>(of(overrides).given);
    changed.entrySet().removeAll(given.entrySet());
    boolean moved = OF_VERSION.stream().anyMatch(changed::containsKey);
    changed.keySet().removeAll(OWN);
    // Spark 4 applies these two to a catalog's table by itself, and still passes them on.
    changed.remove("versionasof", given.getOrDefault(VERSION, given.get(TAG)));
    if (asOf != null) {
      changed.remove("timestampasof");
    }
    ForeignOptions.check(changed);
    return moved;
  }

  /** Throws if a version or a branch was asked for. */
  public Options refusingTimeTravel() {
    if (given.containsKey(VERSION) || given.containsKey(TAG) || asOf != null || !isOnMain()) {
      throw new IllegalArgumentException(
          "Writes and index upkeep work on the latest version of a Lance table's main branch. Leave out the options 'version', 'tag' and 'branch'.");
    }
    return this;
  }

  /**
   * Throws if an option contradicts the save mode. lance-spark's {@code write_mode} may only repeat
   * it.
   */
  public Options requiringSaveMode(SaveMode mode) {
    if (mode != SaveMode.Overwrite && replacedPart().isPresent()) {
      throw new IllegalArgumentException(
          "The option 'replaceWhere' needs the save mode \"overwrite\".");
    }
    String repeated = mode == SaveMode.ErrorIfExists ? "create" : mode.name();
    if (!effective().getOrDefault(WRITE_MODE, repeated).trim().equalsIgnoreCase(repeated)) {
      throw new IllegalArgumentException(
          "The option 'write_mode' contradicts the save mode, %s. Leave it out, and choose the mode with mode(...)."
              .formatted(mode));
    }
    return this;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Options options
        && given.equals(options.given)
        && Objects.equals(asOf, options.asOf);
  }

  @Override
  public int hashCode() {
    return given.hashCode();
  }
}
