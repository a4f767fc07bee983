package io.lanceidx.spark.options;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.table.TableLocation;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** What Spark's Hadoop settings say about reaching a table. */
final class HadoopSettings {
  private static final String ACCESS_KEY = "access_key_id";
  private static final String SECRET_KEY = "secret_access_key";
  private static final String ENDPOINT = "endpoint";
  private static final String VIRTUAL_HOST = "virtual_hosted_style_request";
  private static final String ENCRYPTION = "server_side_encryption";

  /** Hadoop's names for the kinds of encryption that Lance has, and Lance's. */
  private static final Map<String, String> CIPHERS =
      Map.of(
          "AES256", "AES256", "SSE-KMS", "aws:kms", "DSSE-KMS", "aws:kms:dsse", "SSE-C", "sse-c");

  private final Configuration hadoop = SparkSession.active().sessionState().newHadoopConf();
  private final TableLocation table;
  private final String bucket;

  HadoopSettings(TableLocation table) {
    this.table = table;
    this.bucket = table.uri().split("/", 4)[2];
    SQLConf.get()
        .settings()
        .forEach(
            (key, value) -> {
              if (key.startsWith("spark.hadoop.fs.")) {
                hadoop.set(key.substring("spark.hadoop.".length()), value);
              }
            });
  }

  /** The file system settings that someone has made, for an executor to apply. */
  Map<String, String> ofFileSystems() {
    Map<String, String> settings = new HashMap<>(hadoop.getValByRegex("^(fs|dfs|google)\\."));
    settings.keySet().removeIf(this::isDefault);
    return settings;
  }

  /** Takes from {@code fs.s3a} what Lance's options leave open. Keys are taken only as a set. */
  Map<String, String> completeS3(Map<String, String> options) {
    Map<String, String> merged = new HashMap<>(options);
    if (!options.containsKey(ACCESS_KEY) && !options.containsKey(SECRET_KEY)) {
      s3a("access.key").ifPresent(key -> merged.put(ACCESS_KEY, key));
      s3a("secret.key").ifPresent(key -> merged.put(SECRET_KEY, key));
      s3a("session.token").ifPresent(token -> merged.put("session_token", token));
    }
    s3a("endpoint.region").ifPresent(region -> merged.putIfAbsent("region", region));
    if (!options.containsKey(ENDPOINT)) {
      addEndpoint(merged);
    }
    String cipher = CIPHERS.get(encryption().orElse(""));
    if (cipher != null && !options.containsKey(ENCRYPTION)) {
      merged.put(ENCRYPTION, cipher);
      if (!cipher.equals("AES256")) {
        String key = cipher.equals("sse-c") ? "sse_customer_key_base64" : "sse_kms_key_id";
        encryptionKey().ifPresent(value -> merged.putIfAbsent(key, value));
      }
    }
    return merged;
  }

  /** Throws if {@code fs.s3a} asks for an encryption that Lance would leave out. */
  void requireEncryptable() {
    Optional<String> unmet =
        encryption()
            .flatMap(
                asked ->
                    CIPHERS.containsKey(asked)
                        ? s3a("encryption.context").map(any -> asked + " with a context")
                        : Optional.of(asked));
    if (unmet.isPresent()) {
      throw new LanceIdxException(
          "Can't write to Lance table %s: Spark's fs.s3a settings ask for the encryption %s, which Lance can't apply. Use one of %s for this bucket."
              .formatted(table, unmet.get(), new TreeSet<>(CIPHERS.keySet())));
    }
  }

  /** Lance puts the bucket in the path unless told otherwise, and never adds it to a given host. */
  private void addEndpoint(Map<String, String> options) {
    Optional<String> url = s3a(ENDPOINT).filter(host -> !host.equals("s3.amazonaws.com"));
    String scheme =
        s3a("connection.ssl.enabled").equals(Optional.of("false")) ? "http://" : "https://";
    url = url.map(host -> host.contains("://") ? host : scheme + host);
    url.ifPresent(endpoint -> options.put(ENDPOINT, endpoint));
    Optional<Boolean> pathStyle = s3a("path.style.access").map(Boolean::parseBoolean);
    if (pathStyle.isEmpty() || options.containsKey(VIRTUAL_HOST)) {
      return;
    }
    // As in Hadoop, an IP address takes no bucket in front of it.
    boolean virtual =
        !pathStyle.get()
            && url.filter(host -> host.matches(".*://([\\d.]+|\\[.*])(:\\d+)?/?")).isEmpty();
    options.put(VIRTUAL_HOST, String.valueOf(virtual));
    if (virtual) {
      url.ifPresent(
          endpoint -> options.put(ENDPOINT, endpoint.replace("://", "://" + bucket + ".")));
    }
  }

  private Optional<String> encryption() {
    return s3a("encryption.algorithm", "server-side-encryption-algorithm")
        .map(name -> name.toUpperCase(Locale.ROOT));
  }

  /** The key may lie in one of Hadoop's credential stores, and must not be missed there. */
  private Optional<String> encryptionKey() {
    for (String key : keysOf("encryption.key", "server-side-encryption.key")) {
      try {
        char[] secret = hadoop.getPassword(key);
        if (secret != null && secret.length > 0) {
          return Optional.of(new String(secret).trim());
        }
      } catch (IOException error) {
        throw new LanceIdxException("Can't read the Hadoop setting " + key + ".", error);
      }
    }
    return Optional.empty();
  }

  /** The first of the settings that someone has made. Hadoop's own defaults say nothing. */
  private Optional<String> s3a(String... names) {
    return keysOf(names).stream()
        .filter(key -> !isDefault(key))
        .map(key -> hadoop.getTrimmed(key, ""))
        .filter(value -> !value.isEmpty())
        .findFirst();
  }

  private List<String> keysOf(String... names) {
    return Stream.of("fs.s3a.bucket." + bucket + ".", "fs.s3a.")
        .flatMap(prefix -> Stream.of(names).map(name -> prefix + name))
        .toList();
  }

  private boolean isDefault(String key) {
    String[] sources = hadoop.getPropertySources(key);
    return sources != null && sources[sources.length - 1].endsWith("-default.xml");
  }
}
