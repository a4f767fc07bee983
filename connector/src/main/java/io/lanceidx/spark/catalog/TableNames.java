package io.lanceidx.spark.catalog;

import io.lanceidx.core.catalog.Database;
import io.lanceidx.core.catalog.ServedCatalog;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.table.CatalogService;
import io.lanceidx.spark.options.Options;
import java.io.File;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.connector.catalog.Identifier;

/**
 * How a catalog's names lead to tables. It gives a table as the catalog's options, with the table's
 * place among them.
 */
public sealed interface TableNames permits PathNames, ListedNames {
  static TableNames of(String catalog, Map<String, String> given) {
    Map<String, String> settings = new HashMap<>(Options.of(given).given());
    Options.requireNoneOfOneWrite(settings, "a catalog");
    String impl = settings.remove("impl");
    if (impl != null && !impl.equalsIgnoreCase("dir")) {
      return served(catalog, impl, settings);
    }
    String root = settings.remove("root");
    if (root == null && impl != null) {
      throw new IllegalArgumentException(
          "Catalog %s needs the setting 'root', the folder of its tables.".formatted(catalog));
    }
    return root == null
        ? new PathNames(catalog, Options.of(settings))
        : new ListedNames(
            catalog,
            Options.of(settings),
            locate -> new Database(Engine.ofJvm(), locate.apply(root)));
  }

  private static TableNames served(String catalog, String impl, Map<String, String> settings) {
    boolean rest = impl.equalsIgnoreCase(CatalogService.REST);
    if (rest && !settings.getOrDefault("uri", "").strip().matches("(?i)https?://[^/]+.*")) {
      throw new IllegalArgumentException(
          "Catalog %s needs the setting 'uri', the http:// or https:// address of its service."
              .formatted(catalog));
    }
    CatalogService service = new CatalogService(rest ? CatalogService.REST : impl, settings);
    // Another client may call its own secret 'token', as S3 does.
    Map<String, String> ofTables = new HashMap<>(settings);
    ofTables
        .keySet()
        .removeIf(
            name ->
                !(Options.isOwn(name)
                    || (rest ? Options.isOfStore(name) : name.startsWith("storage."))));
    return new ListedNames(
        catalog,
        Options.of(ofTables),
        locate -> new ServedCatalog(Engine.ofJvm(), service, locate));
  }

  /** Whether a text that may also be a table's name is to be taken for its path. */
  static boolean isPath(String text) {
    return text.isBlank()
        || (text.contains("/") && !text.startsWith("`"))
        || new File(text, "_versions").exists();
  }

  /** The table that a user has given by its name in this catalog, or by its path. */
  Options resolve(String nameOrPath);

  Optional<Options> find(Identifier table);

  /** Where a new table is to be written. */
  Options reserve(Identifier table) throws NoSuchNamespaceException;

  /** For a write that has reserved the name and then failed. */
  default void release(Identifier table, String path) {}

  /** Whether the name still stands for a path that it was found or reserved at. */
  boolean leadsTo(Identifier table, String path);

  /** These names, for a statement that needs a list of them. */
  ListedNames listFor(String statement);
}
