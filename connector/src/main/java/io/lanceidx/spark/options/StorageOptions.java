package io.lanceidx.spark.options;

import io.lanceidx.core.table.TableLocation;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** Lance's object store options, and what Spark's {@code fs.s3a} settings add to them. */
final class StorageOptions {
  private static final String ACCESS_KEY = "access_key_id";
  private static final String SECRET_KEY = "secret_access_key";
  private static final String ENDPOINT = "endpoint";

  private StorageOptions() {}

  /** S3 options have several spellings. With one, an option can override a session setting. */
  static String canonicalName(TableLocation table, String name) {
    String bare = name.replaceFirst("^storage\\.", "");
    return isS3(table)
        ? bare.replaceFirst(
                "^aws_(?=(access_key_id|secret_access_key|session_token|region|endpoint(_url)?|allow_http|virtual_hosted_style_request)$)",
                "")
            .replaceFirst("^endpoint_url$", ENDPOINT)
        : bare;
  }

  /** Takes from Hadoop's settings what the options leave open. Keys are taken only as a set. */
  static Map<String, String> withHadoopFallback(TableLocation table, Map<String, String> options) {
    if (!isS3(table)) {
      return options;
    }
    Configuration hadoop = SparkSession.active().sessionState().newHadoopConf();
    String bucket = table.uri().substring("s3://".length()).split("/", 2)[0];
    Function<String, Optional<String>> s3a =
        name ->
            Stream.of("fs.s3a.bucket." + bucket + "." + name, "fs.s3a." + name)
                .flatMap(
                    key ->
                        Stream.of(
                            SQLConf.get().getConfString("spark.hadoop." + key, ""),
                            hadoop.getTrimmed(key, "")))
                .filter(value -> !value.isEmpty())
                .findFirst();

    Map<String, String> merged = new HashMap<>(options);
    if (!options.containsKey(ACCESS_KEY) && !options.containsKey(SECRET_KEY)) {
      s3a.apply("access.key").ifPresent(key -> merged.put(ACCESS_KEY, key));
      s3a.apply("secret.key").ifPresent(key -> merged.put(SECRET_KEY, key));
      s3a.apply("session.token").ifPresent(token -> merged.put("session_token", token));
    }
    s3a.apply("endpoint.region").ifPresent(region -> merged.putIfAbsent("region", region));
    // Hadoop 3.3 has Amazon's global endpoint as a default, which says nothing.
    Optional<String> endpoint =
        s3a.apply(ENDPOINT).filter(host -> !host.equals("s3.amazonaws.com"));
    if (endpoint.isPresent() && !options.containsKey(ENDPOINT)) {
      boolean plain = s3a.apply("connection.ssl.enabled").equals(Optional.of("false"));
      String host = endpoint.get();
      merged.put(ENDPOINT, host.contains("://") ? host : (plain ? "http://" : "https://") + host);
    }
    String url = merged.get(ENDPOINT);
    if (url != null) {
      // Lance needs a region beside an endpoint, and a separate permission for plain HTTP.
      if (System.getenv("AWS_REGION") == null && System.getenv("AWS_DEFAULT_REGION") == null) {
        merged.putIfAbsent("region", "us-east-1");
      }
      merged.putIfAbsent("allow_http", String.valueOf(url.startsWith("http://")));
    }
    return merged;
  }

  private static boolean isS3(TableLocation table) {
    return table.uri().startsWith("s3://");
  }
}
