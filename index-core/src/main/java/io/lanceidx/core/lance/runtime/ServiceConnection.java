package io.lanceidx.core.lance.runtime;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.table.CatalogService;
import java.lang.ref.Cleaner;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.namespace.LanceNamespace;
import org.lance.namespace.RestNamespace;
import org.lance.namespace.errors.ErrorCode;
import org.lance.namespace.errors.LanceNamespaceException;

/**
 * Lance's client for one catalog service, with the time limit, the retries and the wording that it
 * lacks.
 */
public final class ServiceConnection {
  private static final String TIMEOUT = "request_timeout";
  private static final int MOST_ATTEMPTS = 3;
  private static final int PAUSE_MILLIS = 200;
  private static final Set<ErrorCode> PASSING =
      Set.of(ErrorCode.SERVICE_UNAVAILABLE, ErrorCode.THROTTLING);
  private static final Cleaner CLEANER = Cleaner.create();

  private static final Cache<CatalogService, ServiceConnection> OPEN =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(64).build();

  private final CatalogService service;
  private final long timeoutSeconds;
  private final LanceNamespace client;

  private ServiceConnection(CatalogService service) {
    this.service = service;
    String timeout = service.settings().getOrDefault(TIMEOUT, "60").trim();
    if (!timeout.matches("[1-9]\\d{0,8}s?")) {
      throw new IllegalArgumentException(
          "The catalog setting '%s' must be a number of seconds, not '%s'."
              .formatted(TIMEOUT, timeout));
    }
    this.timeoutSeconds = Long.parseLong(timeout.replace("s", ""));
    BufferAllocator allocator = LanceRuntime.allocator();
    this.client = service.isRest() ? new RestNamespace() : ClientLoader.newClient(service.impl());
    try {
      client.initialize(
          service.isRest() ? restSettings() : new HashMap<>(service.settings()), allocator);
    } catch (RuntimeException error) {
      throw new LanceIdxException(failed("connect") + describe(error));
    }
    if (client instanceof RestNamespace rest) {
      var unused = CLEANER.register(this, rest::close);
    }
  }

  public static ServiceConnection to(CatalogService service) {
    return requireNonNull(OPEN.get(service, ServiceConnection::new));
  }

  /**
   * A request that changes nothing, and is repeated while the service is busy.
   *
   * @param purpose words its failure, as in "find table 't'"
   * @param answers the refusals that give an empty result
   */
  public <T> Optional<T> ask(
      String purpose, Set<ErrorCode> answers, Function<LanceNamespace, T> request) {
    return send(
        purpose,
        answers,
        () -> {
          for (int attempt = 1; ; attempt++) {
            try {
              return request.apply(client);
            } catch (LanceNamespaceException refusal) {
              if (attempt == MOST_ATTEMPTS || !PASSING.contains(refusal.getErrorCode())) {
                throw refusal;
              }
              Thread.sleep((long) PAUSE_MILLIS * attempt);
            }
          }
        });
  }

  /** The same for a request that is sent only once. */
  public <T> Optional<T> change(
      String purpose, Set<ErrorCode> answers, Function<LanceNamespace, T> request) {
    return send(purpose, answers, () -> request.apply(client));
  }

  /** For lance-core to ask by itself. */
  public LanceNamespace client() {
    return client;
  }

  /** A native call can't be interrupted, so it gets a thread that can be left behind. */
  private <T> Optional<T> send(String purpose, Set<ErrorCode> answers, Callable<T> request) {
    FutureTask<T> reply = new FutureTask<>(request);
    Thread thread = new Thread(reply, "lance-idx-catalog");
    thread.setDaemon(true);
    thread.start();
    try {
      return Optional.ofNullable(reply.get(timeoutSeconds, TimeUnit.SECONDS));
    } catch (ExecutionException failure) {
      Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
      if (cause instanceof LanceNamespaceException refusal
          && answers.contains(refusal.getErrorCode())) {
        return Optional.empty();
      }
      throw new LanceIdxException(failed(purpose) + describe(cause));
    } catch (TimeoutException late) {
      throw new LanceIdxException(
          failed(purpose)
              + "it did not answer within %d s, the catalog's %s. It may still carry out the request."
                  .formatted(timeoutSeconds, TIMEOUT));
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new CancellationException(failed(purpose) + "the wait was interrupted.");
    } finally {
      reply.cancel(true);
    }
  }

  /** Lance's client knows only headers, and silently leaves out one that is malformed. */
  private Map<String, String> restSettings() {
    Map<String, String> settings = new HashMap<>(service.settings());
    settings.replaceAll((name, value) -> value.strip());
    settings.computeIfPresent("uri", (name, uri) -> uri.replaceFirst("/+$", ""));
    Optional.ofNullable(settings.get("auth_token"))
        .ifPresent(token -> settings.put("headers.authorization", "Bearer " + token));
    Optional.ofNullable(settings.get("api_key"))
        .ifPresent(key -> settings.put("headers.x-api-key", key));
    return settings;
  }

  private String failed(String purpose) {
    return "Can't %s at the catalog service %s: ".formatted(purpose, service);
  }

  private String describe(Throwable error) {
    String reply =
        Failures.withoutPositions(
            service.redact(Objects.requireNonNullElse(error.getMessage(), error.toString())));
    if (!(error instanceof LanceNamespaceException refusal)) {
      return reply;
    }
    return switch (refusal.getErrorCode()) {
      case UNAUTHENTICATED ->
          "it does not accept the catalog's auth_token, api_key or headers (" + reply + ").";
      case PERMISSION_DENIED -> "it denies permission (" + reply + ").";
      case SERVICE_UNAVAILABLE, THROTTLING -> "it is unavailable just now (" + reply + ").";
      case UNSUPPORTED -> "it does not support that (" + reply + ").";
      default -> reply;
    };
  }

  @Override
  public String toString() {
    return service.toString();
  }
}
