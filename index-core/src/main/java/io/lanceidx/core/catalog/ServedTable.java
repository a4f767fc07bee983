package io.lanceidx.core.catalog;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.ServiceClient;
import io.lanceidx.core.table.CatalogService;
import io.lanceidx.core.table.Registration;
import io.lanceidx.core.table.Secrets;
import io.lanceidx.core.table.TableLocation;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table of a catalog service. Vended options never travel with it: each JVM asks for its own, and
 * keeps them for half of the time that they have left.
 */
public record ServedTable(
    CatalogService service, List<String> id, String uri, boolean managesVersions)
    implements Registration {
  private static final long MOST_KEPT_MILLIS = Duration.ofMinutes(5).toMillis();

  /** For options that seem to have expired as they arrive, because the clocks differ. */
  private static final long LEAST_KEPT_MILLIS = 1000;

  private static final Cache<ServedTable, Lease> LEASES =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(10_000).build();

  /**
   * A request that is under way may still use the {@code earlier} options, and show them in its
   * error.
   */
  private record Lease(Map<String, String> options, Map<String, String> earlier, long renewAt) {
    static Lease of(Map<String, String> options, Map<String, String> earlier) {
      long left = millisLeft(options);
      return new Lease(
          options,
          earlier,
          System.currentTimeMillis()
              + (left > 0 ? Math.min(left / 2, MOST_KEPT_MILLIS) : LEAST_KEPT_MILLIS));
    }

    boolean isDue() {
      return System.currentTimeMillis() >= renewAt;
    }
  }

  public ServedTable {
    id = List.copyOf(id);
  }

  /** The location as it is reached, given what the service has just said of it. */
  static TableLocation register(
      TableLocation table, CatalogService service, List<String> id, ServiceClient.Entry entry) {
    if (!entry.managesVersions()
        && (entry.vended().isEmpty() || table.store() == TableLocation.Store.LOCAL)) {
      return table;
    }
    ServedTable served = new ServedTable(service, id, table.uri(), entry.managesVersions());
    LEASES
        .asMap()
        .compute(
            served,
            (same, old) -> Lease.of(entry.vended(), old == null ? Map.of() : old.options()));
    return table.registeredAs(served);
  }

  @Override
  public Map<String, String> vendedOptions() {
    Lease lease = LEASES.getIfPresent(this);
    if (lease == null || lease.isDue()) {
      lease =
          requireNonNull(
              LEASES
                  .asMap()
                  .compute(this, (same, old) -> old == null || old.isDue() ? renew(old) : old));
    }
    return lease.options();
  }

  /** Options that still work outlast a service that is down for a while. */
  private Lease renew(@Nullable Lease old) {
    try {
      return Lease.of(ask(), old == null ? Map.of() : old.options());
    } catch (LanceIdxException failure) {
      if (old == null || millisLeft(old.options()) <= 0) {
        throw failure;
      }
      return Lease.of(old.options(), old.earlier());
    }
  }

  private Map<String, String> ask() {
    return Engine.ofJvm()
        .storage()
        .namespaces()
        .clientOf(service)
        .describe(id)
        .filter(entry -> TableLocation.parse(entry.location(), Map.of()).uri().equals(uri))
        .orElseThrow(
            () ->
                new LanceIdxException(
                    "Can't renew the credentials of Lance table %s: it is no longer '%s' at the catalog service %s. Read the table again."
                        .formatted(uri, String.join(".", id), service)))
        .vended();
  }

  private static long millisLeft(Map<String, String> options) {
    String expiry = options.getOrDefault(EXPIRY, "");
    return expiry.matches("\\d{1,18}")
        ? Long.parseLong(expiry) - System.currentTimeMillis()
        : Long.MAX_VALUE;
  }

  @Override
  public String redact(String text) {
    Lease lease = LEASES.getIfPresent(this);
    return service.redact(
        lease == null
            ? text
            : Secrets.redact(Secrets.redact(text, lease.options()), lease.earlier()));
  }
}
