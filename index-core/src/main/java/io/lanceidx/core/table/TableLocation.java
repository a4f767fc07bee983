package io.lanceidx.core.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.core.LanceIdxException;
import java.io.Serializable;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a table lives, and how to reach it.
 *
 * @param uri an absolute local path, or an object store's URI; no trailing slash
 * @param storageOptions Lance's object store options; they may hold secrets, and are never printed
 * @param hadoopSettings the same for Hadoop's file system, on a store of the kind {@code OTHER}
 * @param registration present if a catalog service has a say in how the table is reached
 */
public record TableLocation(
    String uri,
    Map<String, String> storageOptions,
    Map<String, String> hadoopSettings,
    @Nullable Registration registration)
    implements Serializable {
  public enum Store {
    LOCAL,
    S3,
    OTHER
  }

  private static final Pattern SCHEME = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.-]*://.*");
  private static final Pattern LOGIN = Pattern.compile("^[^/]*//[^/@]*:[^@]*@");

  public TableLocation {
    storageOptions = Map.copyOf(storageOptions);
    hadoopSettings = Map.copyOf(hadoopSettings);
  }

  public TableLocation(
      String uri, Map<String, String> storageOptions, Map<String, String> hadoopSettings) {
    this(uri, storageOptions, hadoopSettings, null);
  }

  /**
   * Reads a path as people type it: relative, {@code file:}, {@code s3a://}, a trailing slash. A
   * URI loses its query and fragment. Lance ignores them, and the path of a file would end up
   * inside them.
   */
  public static TableLocation parse(String path, Map<String, String> storageOptions) {
    if (path.isBlank()) {
      throw new IllegalArgumentException("The path of the Lance table is empty.");
    }
    if (path.regionMatches(true, 0, "file:", 0, 5)) {
      return of(localPathOf(path));
    }
    if (!SCHEME.matcher(path).matches()) {
      return of(Path.of(path));
    }
    if (LOGIN.matcher(path).find()) {
      throw new IllegalArgumentException(
          "The path of a Lance table must not hold credentials. Pass them as options, such as access_key_id and secret_access_key.");
    }
    if (path.regionMatches(true, 0, "s3+ddb:", 0, 7)) {
      throw new IllegalArgumentException(
          "A table whose versions DynamoDB keeps (s3+ddb://) can't be opened. If no writer uses DynamoDB for it any more, open it as s3://.");
    }
    String uri =
        path.replaceFirst("(?i)^s3[an]?://", "s3://")
            .replaceFirst("[?#].*", "")
            .replaceFirst("/+$", "");
    return new TableLocation(uri, storageOptions, Map.of());
  }

  public static TableLocation of(Path path) {
    return new TableLocation(path.toAbsolutePath().normalize().toString(), Map.of(), Map.of());
  }

  /** Hadoop writes {@code file:} paths as they are and Java escapes them, so both are tried. */
  private static Path localPathOf(String fileUri) {
    String text = fileUri.replaceFirst("(?i)^file:(//(localhost)?(?=/))?", "");
    Path literal = Path.of(text);
    if (Files.exists(literal)) {
      return literal;
    }
    try {
      return Path.of(URLDecoder.decode(text.replace("+", "%2B"), UTF_8));
    } catch (IllegalArgumentException notEscaped) {
      return literal;
    }
  }

  /** The URI of a file under the table's root. */
  public String resolve(String relativePath) {
    return uri + "/" + relativePath;
  }

  public Store store() {
    if (uri.startsWith("/")) {
      return Store.LOCAL;
    }
    return uri.startsWith("s3://") ? Store.S3 : Store.OTHER;
  }

  /** Where a branch of this table keeps its versions. It opens like a table of its own. */
  public TableLocation ofBranch(String branch) {
    if (isManaged()) {
      throw new LanceIdxException(
          "Can't read branch '%s' of Lance table %s: its catalog service manages its versions, and lance-idx can ask it only for those of main."
              .formatted(branch, this));
    }
    return below("tree/" + branch);
  }

  public TableLocation registeredAs(Registration entry) {
    return new TableLocation(uri, storageOptions, hadoopSettings, entry);
  }

  /** Whether a catalog service says which versions there are. That holds for no other folder. */
  public boolean isManaged() {
    return registration != null && registration.managesVersions() && registration.uri().equals(uri);
  }

  /** Throws if a change would have to go through a catalog service. */
  public TableLocation requireUnmanaged() {
    if (isManaged()) {
      throw new RefusedChangeException(
          this,
          "its catalog service manages its versions, and lance-idx does not commit through one. Change it with lance-spark or another Lance tool");
    }
    return this;
  }

  /** They win over the storage options. */
  public Map<String, String> vendedOptions() {
    return registration == null ? Map.of() : registration.vendedOptions();
  }

  /** Whether a file that stays open would outlive its credentials. */
  public boolean credentialsExpire() {
    return vendedOptions().containsKey(Registration.EXPIRY);
  }

  /** Another path, reached in the same way. */
  public TableLocation at(String path) {
    return new TableLocation(
        parse(path, Map.of()).uri(), storageOptions, hadoopSettings, registration);
  }

  /** A folder under this one, reached in the same way. */
  public TableLocation below(String folder) {
    return new TableLocation(resolve(folder), storageOptions, hadoopSettings, registration);
  }

  /**
   * The table and the credentials that it is read with, for cache keys. So what one key has read
   * never serves another, which the store might refuse it.
   */
  public String identity() {
    if (registration != null) {
      // Vended credentials change, but who has asked for them does not.
      return uri
          + " "
          + registration.id()
          + Secrets.fingerprint(
              List.of(storageOptions, hadoopSettings, registration.service().settings()));
    }
    return storageOptions.isEmpty() && hadoopSettings.isEmpty()
        ? uri
        : uri + " " + Secrets.fingerprint(List.of(storageOptions, hadoopSettings));
  }

  /** The error for a table that is not here. */
  public LanceIdxException noTable() {
    boolean missing = store() == Store.LOCAL && Files.notExists(Path.of(uri));
    return new LanceIdxException(
        "No Lance table at %s: %s."
            .formatted(
                this,
                missing ? "the path does not exist" : "there is no manifest under _versions"));
  }

  /** The text with every secret among the settings blanked out. */
  public String redact(String text) {
    String redacted = Secrets.redact(Secrets.redact(text, storageOptions), hadoopSettings);
    return registration == null ? redacted : registration.redact(redacted);
  }

  @Override
  public String toString() {
    return uri;
  }
}
