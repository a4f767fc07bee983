package io.lanceidx.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.testing.TestTables;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** S3Proxy on loopback, in a JVM of its own. It serves a folder as one bucket. */
final class S3Server implements AutoCloseable {
  static final String ACCESS_KEY = "test-access-key";
  static final String SECRET_KEY = "test-secret-4f9a1c";
  static final String REGION = "us-east-1";

  private static final Path JAR =
      Path.of(System.getProperty("lanceidx.buildDirectory", "target"), "test-servers/s3proxy.jar");

  private final Path bucket = TestTables.newPath("bucket");
  private final Path log = TestTables.newPath("s3.log");
  private final int port = freePort();
  private final Process process;

  S3Server() throws IOException, InterruptedException {
    this("filesystem");
  }

  /**
   * Its bucket, {@code bucket}, is in no folder. The other kind lists folders as objects, and hangs
   * when asked to delete one.
   */
  static S3Server inMemory() throws IOException, InterruptedException {
    S3Server server = new S3Server("transient");
    try (S3Client client =
        S3Client.builder()
            .endpointOverride(URI.create(server.endpoint()))
            .region(Region.of(REGION))
            .forcePathStyle(true)
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)))
            .build()) {
      client.createBucket(request -> request.bucket("bucket"));
    }
    return server;
  }

  private S3Server(String store) throws IOException, InterruptedException {
    Files.createDirectory(bucket);
    Path settings =
        Files.write(
            TestTables.newPath("s3.properties"),
            List.of(
                "s3proxy.endpoint=" + endpoint(),
                "s3proxy.authorization=aws-v2-or-v4",
                "s3proxy.identity=" + ACCESS_KEY,
                "s3proxy.credential=" + SECRET_KEY,
                "s3proxy.ignore-unknown-headers=true",
                "jclouds.provider=" + store,
                "jclouds.identity=unused",
                "jclouds.credential=unused",
                "jclouds.filesystem.basedir=" + bucket.getParent()));
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-DLOG_LEVEL=debug",
                "-jar",
                JAR.toString(),
                "--properties",
                settings.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    while (!Files.readString(log).contains("Started Server")) {
      assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
      Thread.sleep(100);
    }
  }

  String endpoint() {
    return "http://127.0.0.1:" + port;
  }

  int port() {
    return port;
  }

  /** Lance's options for this server. */
  Map<String, String> options() {
    return Map.of(
        "access_key_id", ACCESS_KEY,
        "secret_access_key", SECRET_KEY,
        "region", REGION,
        "endpoint", endpoint());
  }

  /** Copies a table into the bucket, and returns its path there without a scheme. */
  String upload(Path table) {
    String name = UUID.randomUUID() + ".lance";
    TestTables.copy(table, bucket.resolve(name));
    return bucket.getFileName() + "/" + name;
  }

  /** Where the server keeps what has this path, which starts with the bucket's name. */
  Path fileOf(String path) {
    return bucket.resolveSibling(path);
  }

  /** The requests that the work makes, as the server logs them. */
  List<String> requestsOf(Runnable work) throws IOException {
    int before = requests().size();
    work.run();
    List<String> all = requests();
    return all.subList(before, all.size());
  }

  private List<String> requests() throws IOException {
    return Files.readAllLines(log).stream().filter(line -> line.contains("request: ")).toList();
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
