package io.lanceidx.core.io;

import io.lanceidx.core.table.TableLocation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkServiceException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectRequest;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.utils.BinaryUtils;
import software.amazon.awssdk.utils.Md5Utils;

/** Files in S3 or a compatible store, read with the settings that Lance gets. */
final class S3Files implements TableFiles {
  private static final Pattern PLACE = Pattern.compile("[^/]*//([^/]*)/?(.*)");
  private static final int NOT_FOUND = 404;

  private final TableLocation table;

  /** One object, and the headers that every request for it needs. */
  private record Target(
      String bucket, String key, @Nullable String payer, @Nullable String customerKey) {
    @Nullable String cipher() {
      return customerKey == null ? null : "AES256";
    }

    @Nullable String customerKeyDigest() {
      return customerKey == null ? null : Md5Utils.md5AsBase64(BinaryUtils.fromBase64(customerKey));
    }
  }

  S3Files(TableLocation table) {
    this.table = table;
  }

  @Override
  public long size(String path) {
    return request(
        path,
        (client, target) ->
            client
                .headObject(
                    HeadObjectRequest.builder()
                        .bucket(target.bucket())
                        .key(target.key())
                        .requestPayer(target.payer())
                        .sseCustomerAlgorithm(target.cipher())
                        .sseCustomerKey(target.customerKey())
                        .sseCustomerKeyMD5(target.customerKeyDigest())
                        .build())
                .contentLength());
  }

  @Override
  public byte[] read(String path, long position, int length) {
    if (length == 0) {
      return new byte[0];
    }
    byte[] bytes = get(path, "bytes=" + position + "-" + (position + length - 1));
    if (bytes.length != length) {
      throw new FailedReadException(
          "the store sent %d bytes, not %d".formatted(bytes.length, length));
    }
    return bytes;
  }

  @Override
  public byte[] readAll(String path) {
    return get(path, null);
  }

  @Override
  public void write(String path, byte[] bytes) {
    S3Settings settings = S3Settings.of(table);
    request(
        path,
        (client, target) ->
            client.putObject(
                PutObjectRequest.builder()
                    .bucket(target.bucket())
                    .key(target.key())
                    .requestPayer(target.payer())
                    .serverSideEncryption(
                        settings
                            .get("server_side_encryption")
                            .filter(kind -> target.customerKey() == null)
                            .orElse(null))
                    .ssekmsKeyId(settings.get("sse_kms_key_id").orElse(null))
                    .bucketKeyEnabled(settings.isOn("sse_bucket_key_enabled") ? true : null)
                    .sseCustomerAlgorithm(target.cipher())
                    .sseCustomerKey(target.customerKey())
                    .sseCustomerKeyMD5(target.customerKeyDigest())
                    .build(),
                RequestBody.fromBytes(bytes)));
  }

  @Override
  public List<String> list(String folder) {
    return List.copyOf(objectsIn(folder, "/").keySet());
  }

  @Override
  public Map<String, Long> filesUnder(String folder) {
    Map<String, Long> files = new TreeMap<>();
    objectsIn(folder, null)
        .forEach((name, bytes) -> files.put(folder.isEmpty() ? name : folder + "/" + name, bytes));
    return files;
  }

  @Override
  public Optional<Listing> listIfCheap(String folder) {
    return request(
        folder + "/",
        (client, target) -> {
          ListObjectsV2Response page = client.listObjectsV2(listingOf(target, "/"));
          return Optional.of(
              new Listing(
                  page.contents().stream()
                      .map(file -> file.key().substring(target.key().length()))
                      .toList(),
                  Boolean.FALSE.equals(page.isTruncated())));
        });
  }

  private static ListObjectsV2Request listingOf(Target folder, @Nullable String delimiter) {
    return ListObjectsV2Request.builder()
        .bucket(folder.bucket())
        .prefix(folder.key())
        .delimiter(delimiter)
        .requestPayer(folder.payer())
        .build();
  }

  /** By their names within the folder. */
  private Map<String, Long> objectsIn(String folder, @Nullable String delimiter) {
    try {
      return request(
          folder.isEmpty() ? "" : folder + "/",
          (client, target) -> {
            Map<String, Long> found = new TreeMap<>();
            int start = target.key().length();
            for (ListObjectsV2Response page :
                client.listObjectsV2Paginator(listingOf(target, delimiter))) {
              page.contents().forEach(file -> found.put(file.key().substring(start), file.size()));
              page.commonPrefixes()
                  .forEach(child -> found.put(child.prefix().substring(start), 0L));
            }
            found.remove("");
            return found;
          });
    } catch (MissingFileException notAnEmptyListing) {
      throw new FailedReadException("the store has no such bucket");
    }
  }

  @Override
  public void delete(String path) {
    request(
        path,
        (client, target) ->
            client.deleteObject(
                DeleteObjectRequest.builder()
                    .bucket(target.bucket())
                    .key(target.key())
                    .requestPayer(target.payer())
                    .build()));
  }

  private byte[] get(String path, @Nullable String range) {
    return request(
        path,
        (client, target) ->
            client
                .getObjectAsBytes(
                    GetObjectRequest.builder()
                        .bucket(target.bucket())
                        .key(target.key())
                        .range(range)
                        .requestPayer(target.payer())
                        .sseCustomerAlgorithm(target.cipher())
                        .sseCustomerKey(target.customerKey())
                        .sseCustomerKeyMD5(target.customerKeyDigest())
                        .build())
                .asByteArrayUnsafe());
  }

  private <T> T request(String path, BiFunction<S3Client, Target, T> request) {
    S3Settings settings = S3Settings.of(table);
    Matcher place = PLACE.matcher(table.uri());
    String bucket = place.replaceFirst("$1");
    String root = UriEscapes.decode(place.replaceFirst("$2"));
    Target target =
        new Target(
            bucket,
            root.isEmpty() ? path : root + "/" + path,
            settings.isOn("request_payer") ? "requester" : null,
            settings.get("sse_customer_key_base64").orElse(null));
    try {
      return request.apply(S3Clients.of(settings, bucket), target);
    } catch (RuntimeException error) {
      throw error instanceof SdkServiceException reply && reply.statusCode() == NOT_FOUND
          ? new MissingFileException()
          : new FailedReadException(table.redact(String.valueOf(error.getMessage())));
    }
  }
}
