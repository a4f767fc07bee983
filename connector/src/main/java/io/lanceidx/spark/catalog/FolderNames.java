package io.lanceidx.spark.catalog;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.catalog.Database;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.spark.options.Options;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalog.Catalog;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.internal.SQLConf;

/**
 * A catalog whose root is a folder of tables. Its top is also called {@code default}, as in
 * lance-spark, because many tools want a table to be in a namespace.
 */
public record FolderNames(String catalog, String root, Options options) implements TableNames {
  public static final String TOP = "default";

  private static final Pattern PART = Pattern.compile("`[^`]*`|[^.]+");

  /**
   * A name means what it would in a query, but is always one of this catalog. It wins over a
   * relative path.
   */
  @Override
  public String pathOf(String nameOrPath) {
    List<String> parts = partsOf(nameOrPath);
    Catalog session = SparkSession.active().catalog();
    List<String> current =
        session.currentCatalog().equals(catalog) && !session.currentDatabase().isEmpty()
            ? partsOf(session.currentDatabase())
            : List.of();
    List<String> named =
        parts.size() < 2
            ? Database.idOf(current, nameOrPath.replace("`", ""))
            : parts.subList(parts.get(0).equalsIgnoreCase(catalog) ? 1 : 0, parts.size());
    return Stream.of(named, Database.idOf(current, nameOrPath))
        .filter(id -> !nameOrPath.contains("/"))
        .flatMap(
            id ->
                find(
                    Identifier.of(
                        id.subList(0, id.size() - 1).toArray(String[]::new), id.get(id.size() - 1)))
                    .stream())
        .findFirst()
        .or(() -> Optional.of(nameOrPath).filter(TableNames::isPath))
        .orElseThrow(
            () ->
                new LanceIdxException(
                    "Catalog %s has no table '%s'. SHOW TABLES IN %s lists them."
                        .formatted(catalog, nameOrPath, catalog)));
  }

  private static List<String> partsOf(String name) {
    return PART.matcher(name).results().map(part -> part.group().replace("`", "")).toList();
  }

  @Override
  public Optional<String> find(Identifier table) {
    Database database = database();
    List<String> namespace = pathIn(database, table.namespace());
    return database
        .find(Database.idOf(namespace, table.name()))
        .or(() -> inOtherCase(database, namespace, table.name()).flatMap(database::find));
  }

  @Override
  public String reserve(Identifier table) throws NoSuchNamespaceException {
    return database().reserve(Database.idOf(existing(table.namespace()), table.name()));
  }

  @Override
  public boolean leadsTo(Identifier table, String path) {
    Database database = database();
    List<String> namespace = pathIn(database, table.namespace());
    return database.leadsTo(Database.idOf(namespace, table.name()), path)
        || find(table).equals(Optional.of(path));
  }

  @Override
  public FolderNames folderFor(String statement) {
    return this;
  }

  public List<String> tables(String[] namespace) throws NoSuchNamespaceException {
    return database().tables(existing(namespace));
  }

  public boolean drop(Identifier table) {
    Database database = new Database(Engine.ofJvm(), options.at(root).locationToChange());
    List<String> namespace = pathIn(database, table.namespace());
    Optional<List<String>> id =
        Optional.of(Database.idOf(namespace, table.name()))
            .filter(exact -> database.find(exact).isPresent())
            .or(() -> inOtherCase(database, namespace, table.name()));
    id.ifPresent(database::drop);
    return id.isPresent();
  }

  public List<String> namespaces(String[] parent) throws NoSuchNamespaceException {
    List<String> path = existing(parent);
    if (parent.length > 0) {
      return path.isEmpty() ? List.of() : database().namespaces(path);
    }
    return Stream.concat(Stream.of(TOP), database().namespaces(path).stream()).distinct().toList();
  }

  public boolean hasNamespace(String[] namespace) {
    Database database = database();
    return database.hasNamespace(pathIn(database, namespace));
  }

  public void createNamespace(String[] namespace) {
    database().createNamespace(List.of(namespace));
  }

  /** Deletes all tables and namespaces in it. */
  public void empty(String[] namespace) throws NoSuchNamespaceException {
    new Database(Engine.ofJvm(), options.at(root).locationToChange()).empty(droppable(namespace));
  }

  public boolean dropIfEmpty(String[] namespace) throws NoSuchNamespaceException {
    return new Database(Engine.ofJvm(), options.at(root).locationToChange())
        .dropIfEmpty(droppable(namespace));
  }

  private List<String> droppable(String[] namespace) throws NoSuchNamespaceException {
    List<String> path = existing(namespace);
    if (path.isEmpty()) {
      throw new UnsupportedOperationException(
          "The namespace '%s' is the catalog's root, and can't be dropped.".formatted(TOP));
    }
    return path;
  }

  /**
   * Lance tells names apart by their case. Where Spark does not, one in another case counts if no
   * other does.
   */
  private static Optional<List<String>> inOtherCase(
      Database database, List<String> namespace, String name) {
    List<String> alike =
        SQLConf.get().caseSensitiveAnalysis() || !database.hasNamespace(namespace)
            ? List.of()
            : database.tables(namespace).stream().filter(name::equalsIgnoreCase).toList();
    return alike.size() == 1
        ? Optional.of(Database.idOf(namespace, alike.get(0)))
        : Optional.empty();
  }

  private List<String> existing(String[] namespace) throws NoSuchNamespaceException {
    if (!hasNamespace(namespace)) {
      throw new NoSuchNamespaceException(namespace);
    }
    return pathIn(database(), namespace);
  }

  /** Another tool may have made a real namespace by the top's name. */
  private static List<String> pathIn(Database database, String[] namespace) {
    List<String> path = List.of(namespace);
    return path.size() == 1 && path.get(0).equalsIgnoreCase(TOP) && !database.hasNamespace(path)
        ? List.of()
        : path;
  }

  private Database database() {
    return new Database(Engine.ofJvm(), options.at(root).location());
  }
}
