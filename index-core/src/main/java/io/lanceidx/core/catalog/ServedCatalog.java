package io.lanceidx.core.catalog;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.ServiceClient;
import io.lanceidx.core.table.CatalogService;
import io.lanceidx.core.table.TableLocation;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The tables of a catalog service.
 *
 * @param locate gives the location of a path, with the user's own storage options
 */
public record ServedCatalog(
    Engine engine, CatalogService service, Function<String, TableLocation> locate)
    implements Catalog {
  @Override
  public List<String> tables(List<String> namespace) {
    return client().tables(inService(namespace), ServiceClient.Declared.LEFT_OUT);
  }

  @Override
  public Optional<TableLocation> find(List<String> id) {
    return canBeSent(id)
        ? client().describe(inService(id)).map(entry -> locationOf(id, entry))
        : Optional.empty();
  }

  /**
   * A name that another writer has reserved is never shared: that writer's commit, or its failure,
   * would remove our rows.
   */
  @Override
  public TableLocation reserve(List<String> id) {
    Database.requireValid(id.get(id.size() - 1));
    TableLocation place =
        client()
            .declare(inService(id))
            .map(entry -> locationOf(id, entry))
            .orElseThrow(
                () ->
                    new LanceIdxException(
                        "Can't make table %s: another write has taken its name at the catalog service %s. If that write has ended without a table, DROP TABLE frees the name."
                            .formatted(String.join(".", id), service)));
    if (place.isManaged()) {
      client().deregister(inService(id));
    }
    return place.requireUnmanaged();
  }

  @Override
  public void release(List<String> id, String path) {
    if (find(id)
        .filter(place -> place.uri().equals(path) && !engine.snapshots().exists(place))
        .isPresent()) {
      drop(id);
    }
  }

  @Override
  public boolean leadsTo(List<String> id, String path) {
    return find(id).filter(place -> place.uri().equals(path)).isPresent();
  }

  @Override
  public void drop(List<String> id) {
    client().drop(inService(id));
  }

  @Override
  public void rename(List<String> id, List<String> newId) {
    Database.requireValid(newId.get(newId.size() - 1));
    client().rename(inService(id), inService(newId));
  }

  @Override
  public List<String> namespaces(List<String> parent) {
    return isFlat() ? List.of() : client().namespaces(inService(parent));
  }

  @Override
  public boolean hasNamespace(List<String> namespace) {
    return namespace.isEmpty()
        || (!isFlat() && canBeSent(namespace) && client().hasNamespace(inService(namespace)));
  }

  @Override
  public void createNamespace(List<String> namespace) {
    Database.requireValid(namespace.get(namespace.size() - 1));
    if (isFlat()) {
      throw new UnsupportedOperationException(
          "A catalog with single_level_ns has no namespace but 'default'.");
    }
    client().createNamespace(inService(namespace));
  }

  @Override
  public void empty(List<String> namespace) {
    client()
        .tables(inService(namespace), ServiceClient.Declared.LISTED)
        .forEach(table -> drop(Catalog.idOf(namespace, table)));
    for (String name : namespaces(namespace)) {
      empty(Catalog.idOf(namespace, name));
      dropIfEmpty(Catalog.idOf(namespace, name));
    }
  }

  @Override
  public boolean dropIfEmpty(List<String> namespace) {
    return tables(namespace).isEmpty()
        && namespaces(namespace).isEmpty()
        && client().dropNamespace(inService(namespace));
  }

  private TableLocation locationOf(List<String> id, ServiceClient.Entry entry) {
    return ServedTable.register(locate.apply(entry.location()), service, inService(id), entry);
  }

  /** The id below the catalog's {@code parent}. */
  private List<String> inService(List<String> id) {
    if (!canBeSent(id)) {
      throw new LanceIdxException(
          "The catalog service %s would take %s for another name.".formatted(service, id));
    }
    String parent = setting("parent", "");
    return parent.isEmpty()
        ? id
        : Stream.concat(
                Stream.of(parent.split(Pattern.quote(setting("parent_delimiter", ".")), -1)),
                id.stream())
            .toList();
  }

  /** The names are joined by the delimiter, and become a part of a URL's path. */
  private boolean canBeSent(List<String> id) {
    return id.stream()
        .noneMatch(name -> name.matches("\\.*") || name.contains(setting("delimiter", "$")));
  }

  private boolean isFlat() {
    return Boolean.parseBoolean(setting("single_level_ns", "false"));
  }

  private String setting(String name, String unset) {
    return service.settings().getOrDefault(name, unset);
  }

  private ServiceClient client() {
    return engine.storage().namespaces().clientOf(service);
  }
}
