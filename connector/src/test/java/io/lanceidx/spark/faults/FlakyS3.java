package io.lanceidx.spark.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A loopback proxy in front of the {@link S3Server}. It can lose a reply, and hold a request while
 * another writer acts. Like S3, and unlike that server, it refuses to replace a manifest.
 */
final class FlakyS3 implements AutoCloseable {
  static final String MANIFEST_PUT = "PUT \\S+\\.manifest ";

  private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: (\\d+)");

  private record Pause(Pattern request, Runnable action) {}

  private final S3Server server;
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicBoolean losesReply = new AtomicBoolean();
  private final Queue<Pause> pauses = new ConcurrentLinkedQueue<>();
  private final Object manifests = new Object();

  FlakyS3(S3Server server) throws IOException {
    this.server = server;
    threads.execute(this::accept);
  }

  /** Lance's options for the server, through this proxy. */
  Map<String, String> options() {
    Map<String, String> options = new HashMap<>(server.options());
    options.put("endpoint", "http://127.0.0.1:" + listener.getLocalPort());
    return options;
  }

  /** The next manifest is stored, and its writer is told 500. */
  void loseNextCommitReply() {
    losesReply.set(true);
  }

  /** Runs the action before the next request that starts like this, after any earlier action. */
  void before(String request, Runnable action) {
    pauses.add(new Pause(Pattern.compile(request), action));
  }

  boolean hasFaultsLeft() {
    return losesReply.get() || !pauses.isEmpty();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        threads.execute(() -> serve(client));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void serve(Socket client) {
    try (client) {
      InputStream input = new BufferedInputStream(client.getInputStream());
      String head = readHead(input);
      Matcher length = LENGTH.matcher(head);
      byte[] body = input.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
      Pause next = pauses.peek();
      if (next != null && next.request().matcher(head).lookingAt() && pauses.remove(next)) {
        next.action().run();
      }
      boolean commits = Pattern.compile(MANIFEST_PUT).matcher(head).lookingAt();
      client.getOutputStream().write(commits ? commit(head, body) : forward(head, body));
    } catch (IOException hungUp) {
      // The client reports it, if it still cares.
    }
  }

  private byte[] commit(String head, byte[] body) throws IOException {
    synchronized (manifests) {
      String path = head.substring("PUT /".length(), head.indexOf(" HTTP/"));
      if (Files.exists(server.fileOf(path))) {
        return status("412 Precondition Failed");
      }
      byte[] reply = forward(head, body);
      return losesReply.getAndSet(false) ? status("500 Internal Server Error") : reply;
    }
  }

  /** The Host header stays as it is, since the request's signature covers it. */
  private byte[] forward(String head, byte[] body) throws IOException {
    int port = URI.create(server.endpoint()).getPort();
    try (Socket store = new Socket(InetAddress.getLoopbackAddress(), port)) {
      String closing =
          head.replaceAll("(?i)\r\nconnection:.*", "")
              .replace("\r\n\r\n", "\r\nConnection: close\r\n\r\n");
      store.getOutputStream().write(closing.getBytes(ISO_8859_1));
      store.getOutputStream().write(body);
      return store.getInputStream().readAllBytes();
    }
  }

  private static String readHead(InputStream input) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
      int next = input.read();
      if (next < 0) {
        throw new IOException("The request ends early.");
      }
      head.append((char) next);
    }
    return head.toString();
  }

  private static byte[] status(String status) {
    return ("HTTP/1.1 " + status + "\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
        .getBytes(ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
