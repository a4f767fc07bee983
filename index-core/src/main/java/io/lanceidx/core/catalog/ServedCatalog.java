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
    return placeOf(id).filter(engine.snapshots()::exists);
  }

  /** A name that an unfinished write has taken is used again. */
  @Override
  public TableLocation reserve(List<String> id) {
    Database.requireValid(id.get(id.size() - 1));
    return placeOf(id)
        .or(() -> declare(inService(id)))
        .or(() -> placeOf(id))
        .orElseThrow(
            () ->
                new LanceIdxException(
                    "Can't make table %s: the catalog service %s says that its name is taken, but does not find it."
                        .formatted(String.join(".", id), service)))
        .requireUnmanaged();
  }

  private Optional<TableLocation> declare(List<String> id) {
    Optional<TableLocation> place = client().declare(id).map(entry -> locationOf(id, entry));
    if (place.filter(TableLocation::isManaged).isPresent()) {
      client().deregister(id); // No table will come of it.
    }
    return place;
  }

  @Override
  public boolean leadsTo(List<String> id, String path) {
    return placeOf(id).filter(place -> place.uri().equals(path)).isPresent();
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

  private Optional<TableLocation> placeOf(List<String> id) {
    return canBeSent(id)
        ? client().describe(inService(id)).map(entry -> locationOf(inService(id), entry))
        : Optional.empty();
  }

  private TableLocation locationOf(List<String> id, ServiceClient.Entry entry) {
    return ServedTable.register(locate.apply(entry.location()), service, id, entry);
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
