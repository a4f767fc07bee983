package io.lanceidx.spark.catalog;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.catalog.Catalog;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.spark.options.Options;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.internal.SQLConf;

/**
 * The names of a folder of tables or of a catalog service. Their top is also called {@code
 * default}, as in lance-spark, because many tools want a table to be in a namespace.
 */
public record ListedNames(String catalog, Options options, Source source) implements TableNames {
  public static final String TOP = "default";

  private static final Pattern PART = Pattern.compile("`[^`]*`|[^.]+");

  /** Opens the catalog, given how a path is reached under the session's settings. */
  interface Source {
    Catalog open(Function<String, TableLocation> locate);
  }

  /**
   * A name means what it would in a query, but is always one of this catalog. It wins over a
   * relative path.
   */
  @Override
  public Options resolve(String nameOrPath) {
    List<String> parts = partsOf(nameOrPath);
    var session = SparkSession.active().catalog();
    List<String> current =
        session.currentCatalog().equals(catalog) && !session.currentDatabase().isEmpty()
            ? partsOf(session.currentDatabase())
            : List.of();
    List<String> named =
        parts.size() < 2
            ? Catalog.idOf(current, nameOrPath.replace("`", ""))
            : parts.subList(parts.get(0).equalsIgnoreCase(catalog) ? 1 : 0, parts.size());
    return Stream.of(named, Catalog.idOf(current, nameOrPath))
        .filter(id -> !nameOrPath.contains("/"))
        .flatMap(
            id ->
                find(
                    Identifier.of(
                        id.subList(0, id.size() - 1).toArray(String[]::new), id.get(id.size() - 1)))
                    .stream())
        .findFirst()
        .or(() -> Optional.of(nameOrPath).filter(TableNames::isPath).map(options::at))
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
  public Optional<Options> find(Identifier table) {
    Catalog names = toRead();
    List<String> namespace = pathIn(names, table.namespace());
    return names
        .find(Catalog.idOf(namespace, table.name()))
        .or(() -> inOtherCase(names, namespace, table.name()).flatMap(names::find))
        .map(options::at);
  }

  @Override
  public Options reserve(Identifier table) throws NoSuchNamespaceException {
    return options.at(toRead().reserve(Catalog.idOf(existing(table.namespace()), table.name())));
  }

  @Override
  public void release(Identifier table, String path) {
    Catalog names = toRead();
    names.release(Catalog.idOf(pathIn(names, table.namespace()), table.name()), path);
  }

  @Override
  public boolean leadsTo(Identifier table, String path) {
    Catalog names = toRead();
    return names.leadsTo(Catalog.idOf(pathIn(names, table.namespace()), table.name()), path)
        || find(table).filter(found -> found.path().equals(path)).isPresent();
  }

  @Override
  public ListedNames listFor(String statement) {
    return this;
  }

  public List<String> tables(String[] namespace) throws NoSuchNamespaceException {
    return toRead().tables(existing(namespace));
  }

  public boolean drop(Identifier table) {
    Catalog names = toChange();
    Optional<List<String>> id = idOf(names, table);
    id.ifPresent(names::drop);
    return id.isPresent();
  }

  public void rename(Identifier table, Identifier newName)
      throws NoSuchTableException, TableAlreadyExistsException {
    Catalog names = toChange();
    List<String> id = idOf(names, table).orElseThrow(() -> new NoSuchTableException(table));
    // RENAME TO may repeat the catalog's name, or leave out the namespace.
    String[] given = newName.namespace();
    int start =
        given.length > 0
                && given[0].equalsIgnoreCase(catalog)
                && !names.hasNamespace(List.of(given))
            ? 1
            : 0;
    List<String> namespace =
        given.length == 0
            ? id.subList(0, id.size() - 1)
            : pathIn(names, Arrays.copyOfRange(given, start, given.length));
    Identifier target = Identifier.of(namespace.toArray(String[]::new), newName.name());
    if (idOf(names, target).filter(taken -> !taken.equals(id)).isPresent()) {
      throw new TableAlreadyExistsException(target);
    }
    names.rename(id, Catalog.idOf(namespace, newName.name()));
  }

  public List<String> namespaces(String[] parent) throws NoSuchNamespaceException {
    List<String> path = existing(parent);
    if (parent.length > 0) {
      return path.isEmpty() ? List.of() : toRead().namespaces(path);
    }
    return Stream.concat(Stream.of(TOP), toRead().namespaces(path).stream()).distinct().toList();
  }

  public boolean hasNamespace(String[] namespace) {
    Catalog names = toRead();
    return names.hasNamespace(pathIn(names, namespace));
  }

  public void createNamespace(String[] namespace) {
    toRead().createNamespace(List.of(namespace));
  }

  /** Deletes all tables and namespaces in it. */
  public void empty(String[] namespace) throws NoSuchNamespaceException {
    toChange().empty(droppable(namespace));
  }

  public boolean dropIfEmpty(String[] namespace) throws NoSuchNamespaceException {
    return toChange().dropIfEmpty(droppable(namespace));
  }

  private List<String> droppable(String[] namespace) throws NoSuchNamespaceException {
    List<String> path = existing(namespace);
    if (path.isEmpty()) {
      throw new UnsupportedOperationException(
          "The namespace '%s' is the catalog's root, and can't be dropped.".formatted(TOP));
    }
    return path;
  }

  private static Optional<List<String>> idOf(Catalog names, Identifier table) {
    List<String> namespace = pathIn(names, table.namespace());
    return Optional.of(Catalog.idOf(namespace, table.name()))
        .filter(exact -> names.find(exact).isPresent())
        .or(() -> inOtherCase(names, namespace, table.name()));
  }

  /**
   * Lance tells names apart by their case. Where Spark does not, one in another case counts if no
   * other does.
   */
  private static Optional<List<String>> inOtherCase(
      Catalog names, List<String> namespace, String name) {
    List<String> alike =
        SQLConf.get().caseSensitiveAnalysis() || !names.hasNamespace(namespace)
            ? List.of()
            : names.tables(namespace).stream().filter(name::equalsIgnoreCase).toList();
    return alike.size() == 1
        ? Optional.of(Catalog.idOf(namespace, alike.get(0)))
        : Optional.empty();
  }

  private List<String> existing(String[] namespace) throws NoSuchNamespaceException {
    Catalog names = toRead();
    List<String> path = pathIn(names, namespace);
    if (!names.hasNamespace(path)) {
      throw new NoSuchNamespaceException(namespace);
    }
    return path;
  }

  /** Another tool may have made a real namespace by the top's name. */
  private static List<String> pathIn(Catalog names, String[] namespace) {
    List<String> path = List.of(namespace);
    return path.size() == 1 && path.get(0).equalsIgnoreCase(TOP) && !names.hasNamespace(path)
        ? List.of()
        : path;
  }

  private Catalog toRead() {
    return source.open(path -> options.at(path).location());
  }

  private Catalog toChange() {
    options.refusingTimeTravel();
    return source.open(path -> options.at(path).locationToChange());
  }
}
