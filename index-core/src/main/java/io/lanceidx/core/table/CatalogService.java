package io.lanceidx.core.table;

import java.io.Serializable;
import java.util.Map;

/**
 * A server that knows tables by name, and how to sign in to it.
 *
 * @param impl {@link #REST}, or the class of another client with Lance's namespace interface
 * @param settings the client's, in lower case; they may hold secrets, and are never printed
 */
public record CatalogService(String impl, Map<String, String> settings) implements Serializable {
  public static final String REST = "rest";

  public CatalogService {
    settings = Map.copyOf(settings);
  }

  public boolean isRest() {
    return impl.equals(REST);
  }

  /** The text with every secret among the settings blanked out. */
  public String redact(String text) {
    return Secrets.redact(text, settings);
  }

  @Override
  public String toString() {
    return Secrets.redact(settings.getOrDefault("uri", impl), Map.of());
  }
}
