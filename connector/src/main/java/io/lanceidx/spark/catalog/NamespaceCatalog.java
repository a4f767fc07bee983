package io.lanceidx.spark.catalog;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.catalog.Database;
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
    return names instanceof FolderNames ? new String[] {FolderNames.TOP} : new String[0];
  }

  @Override
  public String[][] listNamespaces() throws NoSuchNamespaceException {
    return listNamespaces(new String[0]);
  }

  @Override
  public String[][] listNamespaces(String[] parent) throws NoSuchNamespaceException {
    List<String> children =
        names instanceof FolderNames folder ? folder.namespaces(parent) : List.of();
    return children.stream()
        .map(child -> Database.idOf(List.of(parent), child).toArray(String[]::new))
        .toArray(String[][]::new);
  }

  @Override
  public boolean namespaceExists(String[] namespace) {
    return namespace.length == 0
        || (names instanceof FolderNames folder && folder.hasNamespace(namespace));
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
          "The tables of a Lance catalog lie under its root. Leave out LOCATION.");
    }
    try {
      names.folderFor("CREATE NAMESPACE").createNamespace(namespace);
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
    FolderNames folder = names.folderFor("DROP NAMESPACE");
    if (cascade) {
      folder.empty(namespace);
    }
    if (!folder.dropIfEmpty(namespace)) {
      throw new NonEmptyNamespaceException(namespace);
    }
    return true;
  }
}
