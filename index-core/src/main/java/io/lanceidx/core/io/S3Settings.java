package io.lanceidx.core.io;

import io.lanceidx.core.table.TableLocation;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * The settings for one S3 table, with the environment's merged in. Lance and our own client both
 * get exactly these, so that they talk to the same store.
 *
 * <p>Lance adds each {@code AWS_*} variable to its options unless one of them has that very name,
 * and then picks at random among the names that mean the same. So every setting is passed under its
 * {@code aws_} name.
 *
 * @param values by the names that Lance is given
 */
public record S3Settings(Map<String, String> values) {
  private static final String PREFIX = "aws_";
  private static final String ACCESS_KEY = "access_key_id";
  private static final String SECRET_KEY = "secret_access_key";
  private static final String TOKEN = "session_token";
  private static final String ENDPOINT = "endpoint";

  /** Lance prefers this endpoint to the other, whichever of them came from the environment. */
  private static final String PREFERRED_ENDPOINT = "endpoint_url_s3";

  private static final Map<String, String> ALIASES =
      Map.of("endpoint_url", ENDPOINT, "token", TOKEN, "bucket_name", "bucket");

  /** The settings of the store, which Lance knows by their {@code aws_} names. */
  private static final Set<String> OF_STORE =
      Set.of(
          ACCESS_KEY,
          SECRET_KEY,
          TOKEN,
          ENDPOINT,
          PREFERRED_ENDPOINT,
          "region",
          "default_region",
          "bucket",
          "virtual_hosted_style_request",
          "s3_express",
          "imdsv1_fallback",
          "metadata_endpoint",
          "unsigned_payload",
          "checksum_algorithm",
          "skip_signature",
          "copy_if_not_exists",
          "conditional_put",
          "disable_tagging",
          "request_payer",
          "server_side_encryption",
          "sse_kms_key_id",
          "sse_bucket_key_enabled",
          "sse_customer_key_base64");

  /** The settings of the HTTP client, which Lance knows by their bare names. */
  private static final Set<String> OF_CLIENT =
      Set.of(
          "allow_http",
          "allow_invalid_certificates",
          "connect_timeout",
          "default_content_type",
          "http1_only",
          "http2_only",
          "http2_keep_alive_interval",
          "http2_keep_alive_timeout",
          "http2_keep_alive_while_idle",
          "http2_max_frame_size",
          "pool_idle_timeout",
          "pool_max_idle_per_host",
          "proxy_url",
          "proxy_ca_certificate",
          "proxy_excludes",
          "randomize_addresses",
          "timeout",
          "user_agent",
          "client_max_retries",
          "client_retry_timeout",
          "download_retry_count",
          "use_opendal");

  /** The options that Lance needs to reach any table from this JVM. */
  public static Map<String, String> lanceOptions(TableLocation table) {
    return table.store() == TableLocation.Store.S3
        ? of(table).values()
        : overridden(table, table.vendedOptions());
  }

  static S3Settings of(TableLocation table) {
    return of(overridden(table, table.vendedOptions()), System.getenv());
  }

  /**
   * A table's storage options, with others that win over them. Keys and their token come from one
   * of the two alone.
   */
  public static Map<String, String> overridden(TableLocation table, Map<String, String> overrides) {
    UnaryOperator<Map<String, String>> spelled =
        table.store() == TableLocation.Store.S3 ? S3Settings::byBareNames : HashMap::new;
    Map<String, String> merged = spelled.apply(table.storageOptions());
    Map<String, String> winners = spelled.apply(overrides);
    if (winners.containsKey(ACCESS_KEY)) {
      merged.remove(TOKEN);
    }
    merged.putAll(winners);
    return merged;
  }

  private static Map<String, String> byBareNames(Map<String, String> options) {
    Map<String, String> renamed = new HashMap<>();
    options.forEach((name, value) -> renamed.put(bareName(name), value));
    return renamed;
  }

  /** An option always wins over a variable. Keys and their token come from one of them alone. */
  public static S3Settings of(Map<String, String> options, Map<String, String> environment) {
    Map<String, String> given = byBareNames(options);
    Map<String, String> merged = new HashMap<>();
    new TreeMap<>(environment)
        .forEach(
            (variable, value) -> {
              String name = variable.toLowerCase(Locale.ROOT);
              if (name.startsWith(PREFIX) && isSetting(name)) {
                merged.put(bareName(name), value);
              }
            });
    if (given.containsKey(ACCESS_KEY)) {
      // A blank token is the only way to keep Lance from adding the environment's.
      merged.replace(TOKEN, "");
    }
    if (given.containsKey(ENDPOINT)) {
      merged.replace(PREFERRED_ENDPOINT, given.get(ENDPOINT));
    }
    merged.putAll(given);
    String endpoint = merged.getOrDefault(PREFERRED_ENDPOINT, merged.get(ENDPOINT));
    if (endpoint != null) {
      merged.put(ENDPOINT, endpoint);
      // Without a region, Lance would ask the cloud's metadata service for one.
      merged.putIfAbsent("region", merged.getOrDefault("default_region", "us-east-1"));
      merged.putIfAbsent("allow_http", String.valueOf(endpoint.startsWith("http://")));
    }
    Map<String, String> values = new HashMap<>();
    merged.forEach((name, value) -> values.put(lanceName(name), value));
    return new S3Settings(values);
  }

  /** Whether Lance's S3 store takes an option of this name. */
  public static boolean isSetting(String name) {
    return OF_STORE.contains(bareName(name)) || OF_CLIENT.contains(bareName(name));
  }

  /** One spelling for all that mean the same setting. Other names stay as they are. */
  public static String bareName(String name) {
    String unprefixed = name.startsWith(PREFIX) ? name.substring(PREFIX.length()) : name;
    String bare = ALIASES.getOrDefault(unprefixed, unprefixed);
    return OF_STORE.contains(bare) || OF_CLIENT.contains(bare) ? bare : name;
  }

  private static String lanceName(String bareName) {
    return OF_STORE.contains(bareName) ? PREFIX + bareName : bareName;
  }

  Optional<String> get(String bareName) {
    return Optional.ofNullable(values.get(lanceName(bareName))).filter(value -> !value.isEmpty());
  }

  boolean isOn(String bareName) {
    return get(bareName).filter(value -> value.matches("(?i)1|true|on|yes|y")).isPresent();
  }

  @Override
  public String toString() {
    return values.keySet().toString();
  }
}
