package io.lanceidx.core.io;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.net.URI;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpConfigurationOption;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.utils.AttributeMap;

/** One S3 client for each set of settings. A client holds nothing that needs closing. */
final class S3Clients {
  private static final Cache<Key, S3Client> CLIENTS =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(64).build();

  private record Key(S3Settings settings, String bucket) {}

  private S3Clients() {}

  static S3Client of(S3Settings settings, String bucket) {
    return requireNonNull(CLIENTS.get(new Key(settings, bucket), key -> build(settings, bucket)));
  }

  private static S3Client build(S3Settings settings, String bucket) {
    boolean virtualHost = settings.isOn("virtual_hosted_style_request");
    Optional<String> region = settings.get("region");
    Optional<String> endpoint = settings.get("endpoint");
    int retries = settings.get("client_max_retries").map(Integer::parseInt).orElse(3);
    S3ClientBuilder client =
        S3Client.builder()
            .httpClient(http(settings))
            .credentialsProvider(credentials(settings))
            .region(region.map(Region::of).orElse(Region.US_EAST_1))
            .crossRegionAccessEnabled(region.isEmpty())
            .forcePathStyle(endpoint.isPresent() && !virtualHost)
            // Stores that are only compatible with S3 refuse the headers of optional checksums.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(store -> store.chunkedEncodingEnabled(false))
            .overrideConfiguration(
                config -> config.retryStrategy(retry -> retry.maxAttempts(retries + 1)));
    // Lance takes a virtual host with the bucket in it. This client adds the bucket itself.
    endpoint
        .map(url -> virtualHost ? url.replace("://" + bucket + ".", "://") : url)
        .ifPresent(url -> client.endpointOverride(URI.create(url)));
    return client.build();
  }

  private static SdkHttpClient http(S3Settings settings) {
    UrlConnectionHttpClient.Builder http = UrlConnectionHttpClient.builder();
    settings
        .get("proxy_url")
        .ifPresent(url -> http.proxyConfiguration(proxy -> proxy.endpoint(URI.create(url))));
    return http.buildWithDefaults(
        AttributeMap.builder()
            .put(
                SdkHttpConfigurationOption.TRUST_ALL_CERTIFICATES,
                settings.isOn("allow_invalid_certificates"))
            .build());
  }

  private static AwsCredentialsProvider credentials(S3Settings settings) {
    if (settings.isOn("skip_signature")) {
      return AnonymousCredentialsProvider.create();
    }
    String key = settings.get("access_key_id").orElse(null);
    String secret = settings.get("secret_access_key").orElse(null);
    if (key == null || secret == null) {
      return DefaultCredentialsProvider.builder().build();
    }
    return StaticCredentialsProvider.create(
        settings
            .get("session_token")
            .<AwsCredentials>map(token -> AwsSessionCredentials.create(key, secret, token))
            .orElseGet(() -> AwsBasicCredentials.create(key, secret)));
  }
}
