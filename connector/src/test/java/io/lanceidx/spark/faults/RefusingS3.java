package io.lanceidx.spark.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * A loopback proxy before an {@link S3Server}. It records each request, and refuses chosen ones.
 */
final class RefusingS3 implements AutoCloseable {
  private record Refusal(int status, Predicate<String> ofRequest) {}

  private final S3Server server;
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final AtomicInteger refused = new AtomicInteger();
  private volatile Refusal refusal = new Refusal(0, request -> false);

  RefusingS3(S3Server server) throws IOException {
    this.server = server;
    threads.execute(this::accept);
  }

  String endpoint() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  /** The server's keys and region with this endpoint, and no retries. */
  Map<String, String> options() {
    Map<String, String> options = new HashMap<>(server.options());
    options.put("endpoint", endpoint());
    options.put("client_max_retries", "0");
    return options;
  }

  /** The first line and the headers of each request so far, in lower case. */
  List<String> requests() {
    return List.copyOf(requests);
  }

  /** The test sees a request as in {@link #requests}. */
  void refuse(int status, Predicate<String> ofRequest) {
    refusal = new Refusal(status, ofRequest);
  }

  /** Returns how many requests were refused. */
  int stopRefusing() {
    refuse(0, request -> false);
    return refused.getAndSet(0);
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        threads.execute(() -> serve(client));
      }
    } catch (IOException | RejectedExecutionException closed) {
      // The proxy was closed.
    }
  }

  /** One request a connection. The signed headers pass unchanged. */
  private void serve(Socket client) {
    try (client) {
      client.setTcpNoDelay(true);
      InputStream input = new BufferedInputStream(client.getInputStream());
      String head = readHead(input);
      String request = head.toLowerCase(Locale.ROOT);
      requests.add(request);
      Refusal now = refusal;
      if (now.ofRequest().test(request)) {
        refused.incrementAndGet();
        String reply =
            "HTTP/1.1 "
                + now.status()
                + " Refused\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
        client.getOutputStream().write(reply.getBytes(ISO_8859_1));
        return;
      }
      try (Socket store = new Socket(listener.getInetAddress(), server.port())) {
        store.setTcpNoDelay(true);
        String closing =
            head.replaceAll("(?im)^connection:.*\r\n", "")
                .replaceFirst("\r\n", "\r\nConnection: close\r\n");
        store.getOutputStream().write(closing.getBytes(ISO_8859_1));
        threads.execute(() -> sendBody(input, store));
        store.getInputStream().transferTo(client.getOutputStream());
      }
    } catch (IOException hungUp) {
      // The client no longer wants the answer.
    }
  }

  private static String readHead(InputStream input) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
      int next = input.read();
      if (next < 0) {
        throw new EOFException();
      }
      head.append((char) next);
    }
    return head.toString();
  }

  private static void sendBody(InputStream body, Socket store) {
    try {
      body.transferTo(store.getOutputStream());
    } catch (IOException answered) {
      // Both sockets are closed once the answer is through.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
