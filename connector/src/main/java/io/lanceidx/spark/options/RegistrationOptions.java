package io.lanceidx.spark.options;

import io.lanceidx.core.catalog.ServedTable;
import io.lanceidx.core.table.CatalogService;
import io.lanceidx.core.table.Registration;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A table's entry in a catalog service as internal options, so that it goes wherever the table's
 * path does.
 */
final class RegistrationOptions {
  private static final String PREFIX = "__service.";
  private static final String IMPL = PREFIX + "impl";
  private static final String URI = PREFIX + "table_uri";
  private static final String MANAGED = PREFIX + "manages_versions";
  private static final String ID = PREFIX + "id.";
  private static final String SETTING = PREFIX + "setting.";

  private RegistrationOptions() {}

  static boolean isOne(String name) {
    return name.startsWith(PREFIX);
  }

  static Map<String, String> of(Registration entry) {
    Map<String, String> options = new HashMap<>();
    options.put(IMPL, entry.service().impl());
    options.put(URI, entry.uri());
    options.put(MANAGED, String.valueOf(entry.managesVersions()));
    for (int part = 0; part < entry.id().size(); part++) {
      options.put(ID + part, entry.id().get(part));
    }
    entry.service().settings().forEach((name, value) -> options.put(SETTING + name, value));
    return options;
  }

  static Optional<Registration> in(Map<String, String> options) {
    String impl = options.get(IMPL);
    String uri = options.get(URI);
    if (impl == null || uri == null) {
      return Optional.empty();
    }
    Map<String, String> settings = new HashMap<>();
    options.forEach(
        (name, value) -> {
          if (name.startsWith(SETTING)) {
            settings.put(name.substring(SETTING.length()), value);
          }
        });
    List<String> id =
        IntStream.iterate(0, part -> options.containsKey(ID + part), part -> part + 1)
            .mapToObj(part -> options.get(ID + part))
            .toList();
    return Optional.of(
        new ServedTable(
            new CatalogService(impl, settings),
            id,
            uri,
            Boolean.parseBoolean(options.get(MANAGED))));
  }
}
