package io.lanceidx.spark.catalog;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.catalog.Catalog;
import io.lanceidx.spark.options.Options;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The part of a catalog that knows its settings and its namespaces. */
public abstract class NamespaceCatalog implements SupportsNamespaces {
  private String name = Options.SOURCE;
  private TableNames names = TableNames.of(name, Map.of());

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    this.name = name;
    this.names = TableNames.of(name, options);
  }

  @Override
  public String name() {
    return name;
  }

  protected final TableNames names() {
    return names;
  }

  @Override
  public String[] defaultNamespace() {
    return names instanceof ListedNames ? new String[] {ListedNames.TOP} : new String[0];
  }

  @Override
  public String[][] listNamespaces() throws NoSuchNamespaceException {
    return listNamespaces(new String[0]);
  }

  @Override
  public String[][] listNamespaces(String[] parent) throws NoSuchNamespaceException {
    List<String> children =
        names instanceof ListedNames listed ? listed.namespaces(parent) : List.of();
    return children.stream()
        .map(child -> Catalog.idOf(List.of(parent), child).toArray(String[]::new))
        .toArray(String[][]::new);
  }

  @Override
  public boolean namespaceExists(String[] namespace) {
    return namespace.length == 0
        || (names instanceof ListedNames listed && listed.hasNamespace(namespace));
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(String[] namespace)
      throws NoSuchNamespaceException {
    if (!namespaceExists(namespace)) {
      throw new NoSuchNamespaceException(namespace);
    }
    return Map.of();
  }

  @Override
  public void createNamespace(String[] namespace, Map<String, String> properties)
      throws NamespaceAlreadyExistsException {
    if (namespaceExists(namespace)) {
      throw new NamespaceAlreadyExistsException(namespace);
    }
    if (properties.containsKey(PROP_LOCATION)) {
      throw new UnsupportedOperationException(
          "A Lance catalog chooses where its tables lie. Leave out LOCATION.");
    }
    try {
      names.listFor("CREATE NAMESPACE").createNamespace(namespace);
    } catch (LanceIdxException failure) {
      if (namespaceExists(namespace)) {
        throw new NamespaceAlreadyExistsException(namespace);
      }
      throw failure;
    }
  }

  @Override
  public void alterNamespace(String[] namespace, NamespaceChange... changes) {
    throw new UnsupportedOperationException(
        "A namespace of a Lance catalog has no properties to change.");
  }

  @Override
  public boolean dropNamespace(String[] namespace, boolean cascade)
      throws NoSuchNamespaceException, NonEmptyNamespaceException {
    ListedNames listed = names.listFor("DROP NAMESPACE");
    if (cascade) {
      listed.empty(namespace);
    }
    if (!listed.dropIfEmpty(namespace)) {
      throw new NonEmptyNamespaceException(namespace);
    }
    return true;
  }
}
