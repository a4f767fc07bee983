package io.lanceidx.spark.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.spark.testing.Lake;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.lance.namespace.RestAdapter;

/** Lance's REST catalog server on loopback, behind a gateway that checks who asks, and can fail. */
final class RestService implements AutoCloseable {
  static final String TOKEN = "bearer-5ec7e7";
  static final String API_KEY = "api-5ec7e7";

  /**
   * The session token in a request to S3, as {@link #vendSessionTokens} makes it. It ends in its
   * expiry.
   */
  static final Pattern SESSION_TOKEN =
      Pattern.compile("x-amz-security-token: vended-5ec7e7-(\\d+)");

  /** What the gateway sends in place of the server's reply. Status 0 sends nothing. */
  record Fault(int status, String body) {}

  private final RestAdapter server;
  private final HttpServer gateway;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private volatile Function<String, Fault> faults = path -> null;
  private volatile boolean vendsSessionTokens;

  /** The settings are those of the directory namespace that it serves. */
  RestService(Map<String, String> settings) throws IOException {
    server = new RestAdapter("dir", settings, "127.0.0.1", 0);
    server.start();
    gateway = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    gateway.createContext("/", this::serve);
    gateway.setExecutor(threads);
    gateway.start();
  }

  /** A session whose catalog is this service, with these pairs of a setting and its value. */
  Lake lake(String... settings) {
    Map<String, String> all =
        new HashMap<>(
            Map.of(
                "impl", "rest", "uri", "http://127.0.0.1:" + gateway.getAddress().getPort() + "/"));
    for (int name = 0; name < settings.length; name += 2) {
      all.put(settings[name], settings[name + 1]);
    }
    return Lake.of(TestTables.newPath("unused"), all);
  }

  /** The path and the query of each request so far. */
  List<String> requests() {
    return List.copyOf(requests);
  }

  /** The function gives null for a request that is to pass. */
  void fail(Function<String, Fault> ofPath) {
    faults = ofPath;
  }

  /** Adds one to all vended options that expire, as a cloud's token service would. */
  void vendSessionTokens() {
    vendsSessionTokens = true;
  }

  private void serve(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().toString();
    requests.add(path);
    boolean known =
        ("Bearer " + TOKEN).equals(exchange.getRequestHeaders().getFirst("Authorization"))
            || API_KEY.equals(exchange.getRequestHeaders().getFirst("x-api-key"));
    Fault fault =
        known
            ? faults.apply(path)
            : new Fault(
                401,
                "{\"code\":16,\"error\":\"unknown: %s\"}"
                    .formatted(exchange.getRequestHeaders().getFirst("Authorization")));
    if (fault == null) {
      forward(exchange, path);
    } else if (fault.status() != 0) {
      reply(exchange, fault.status(), fault.body());
    }
  }

  /** Lists of tables and namespaces come two names a page. */
  private void forward(HttpExchange exchange, String path) throws IOException {
    String paged = path.matches("/v1/namespace/.*/list\\?.*") ? path + "&limit=2" : path;
    HttpResponse<String> response =
        client
            .sendAsync(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.getPort() + paged))
                    .header("Content-Type", "application/json")
                    .method(
                        exchange.getRequestMethod(),
                        HttpRequest.BodyPublishers.ofByteArray(
                            exchange.getRequestBody().readAllBytes()))
                    .build(),
                HttpResponse.BodyHandlers.ofString())
            .join();
    reply(
        exchange,
        response.statusCode(),
        vendsSessionTokens
            ? response
                .body()
                .replaceAll(
                    "\"expires_at_millis\":\"(\\d+)\"",
                    "$0,\"aws_session_token\":\"vended-5ec7e7-$1\"")
            : response.body());
  }

  private static void reply(HttpExchange exchange, int status, String body) throws IOException {
    try (exchange) {
      byte[] bytes = body.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }

  @Override
  public void close() {
    gateway.stop(0);
    threads.shutdownNow();
    server.close();
  }
}
