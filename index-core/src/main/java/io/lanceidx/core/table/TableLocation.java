package io.lanceidx.core.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Where a table lives, and how to reach it.
 *
 * @param uri an absolute local path, or an object store's URI; no trailing slash
 * @param storageOptions Lance's object store options; they may hold secrets, and are never printed
 * @param hadoopSettings the same for Hadoop's file system, on a store of the kind {@code OTHER}
 */
public record TableLocation(
    String uri, Map<String, String> storageOptions, Map<String, String> hadoopSettings)
    implements Serializable {
  public enum Store {
    LOCAL,
    S3,
    OTHER
  }

  private static final Pattern SCHEME = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.-]*://.*");
  private static final Pattern SECRET = Pattern.compile("secret|token|password|key|credential|sas");
  private static final Pattern S3_LOGIN = Pattern.compile("^s3://[^/@]*:[^@]*@");

  public TableLocation {
    storageOptions = Map.copyOf(storageOptions);
    hadoopSettings = Map.copyOf(hadoopSettings);
  }

  /** Reads a path as people type it: relative, {@code file:}, {@code s3a://}, a trailing slash. */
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
    String uri = path.replaceFirst("(?i)^s3[an]?://", "s3://").replaceFirst("/+$", "");
    if (S3_LOGIN.matcher(uri).find()) {
      throw new IllegalArgumentException(
          "An S3 path must not hold credentials. Pass access_key_id and secret_access_key.");
    }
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
    return uri.startsWith("s3://") || uri.startsWith("s3+ddb://") ? Store.S3 : Store.OTHER;
  }

  /** Where a branch of this table keeps its versions. It opens like a table of its own. */
  public TableLocation ofBranch(String branch) {
    return new TableLocation(resolve("tree/" + branch), storageOptions, hadoopSettings);
  }

  /**
   * Tells this table from one with the same URI at another endpoint or in another account, for
   * cache keys. It leaves secrets out, so a new token keeps the cache.
   */
  public String identity() {
    if (storageOptions.isEmpty()) {
      return uri;
    }
    Map<String, String> open = new TreeMap<>(storageOptions);
    open.keySet().removeIf(SECRET.asPredicate());
    return uri + open;
  }

  /** The text with every secret among the storage options blanked out. */
  public String redact(String text) {
    String redacted = text;
    for (Map.Entry<String, String> option : storageOptions.entrySet()) {
      if (SECRET.matcher(option.getKey()).find() && option.getValue().length() > 2) {
        redacted = redacted.replace(option.getValue(), "***");
      }
    }
    return redacted;
  }

  @Override
  public String toString() {
    return uri;
  }
}
