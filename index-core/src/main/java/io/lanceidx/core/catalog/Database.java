package io.lanceidx.core.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.Prefetch;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.retention.TableRemoval;
import io.lanceidx.core.storage.Namespaces;
import io.lanceidx.core.table.TableLocation;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A folder of Lance tables: a LanceDB database or, by its other name, a directory namespace. A
 * table is where the {@link CatalogEntries} say or, at the top, the folder {@code NAME.lance}.
 */
public record Database(Engine engine, TableLocation root) implements Catalog {
  private static final String SUFFIX = ".lance";

  /** Lance puts this file in the folder of a table that it has taken off the catalog. */
  private static final String UNLISTED = ".lance-deregistered";

  /** What LanceDB takes for a name. It can't lead out of the root. */
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_-][\\p{L}\\p{N}_.-]*");

  /**
   * A name that another tool has given can hold more, but nothing that a path or an id would be
   * split at.
   */
  private static final Pattern FOUND_NAME = Pattern.compile("[^/\\\\$%?#\\p{Cntrl}]+");

  /** A folder that a write has only begun to fill is no table yet. */
  @Override
  public List<String> tables(List<String> namespace) {
    CatalogEntries entries = entries();
    List<String> names =
        Stream.concat(
                entries.namesIn(namespace, CatalogEntries.Entry::isTable),
                namespace.isEmpty() ? foldersAtTop() : Stream.empty())
            .distinct()
            .sorted()
            .toList();
    return Prefetch.map(
            names, name -> find(entries, Catalog.idOf(namespace, name)).map(any -> name))
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  @Override
  public Optional<TableLocation> find(List<String> id) {
    return find(entries(), id);
  }

  private Optional<TableLocation> find(CatalogEntries entries, List<String> id) {
    return placeOf(entries, id).filter(engine.snapshots()::exists);
  }

  @Override
  public boolean leadsTo(List<String> id, String path) {
    CatalogEntries entries = entries();
    return hasNamespace(entries, id.subList(0, id.size() - 1))
        && placeOf(entries, id).filter(place -> place.uri().equals(path)).isPresent();
  }

  @Override
  public TableLocation reserve(List<String> id) {
    requireValid(id.get(id.size() - 1));
    if (id.size() > 1 && entries().table(id).isEmpty()) {
      try {
        lance().declareTable(root, id);
      } catch (LanceIdxException failure) {
        // Another writer may have been first.
        if (entries().table(id).isEmpty()) {
          throw failure;
        }
      }
    }
    return placeOf(entries(), id)
        .orElseThrow(
            () ->
                new LanceIdxException(
                    "Can't make table %s in the Lance catalog at %s: its place holds a file, or a table that was taken off the catalog. Move or delete that."
                        .formatted(String.join(".", id), root)));
  }

  /** A reserved name does not show, and serves the next writer. */
  @Override
  public void release(List<String> id, String path) {}

  /** The name goes last, so that a drop that fails can be repeated. */
  @Override
  public void drop(List<String> id) {
    CatalogEntries entries = entries();
    placeOf(entries, id)
        .ifPresent(
            table -> {
              requireOwnFolder(table, id, entries);
              TableRemoval.run(table);
            });
    // A catalog can also list a table's versions, under its id.
    CatalogEntries.remove(
            engine,
            root,
            entry ->
                entry.isTable()
                    ? entry.id().equals(id)
                    : entry.type().equals("table_version") && entry.isIn(id))
        .forEach(this::removeMark);
  }

  @Override
  public void rename(List<String> id, List<String> newId) {
    throw new UnsupportedOperationException(
        "Lance can't rename a table in a folder. Copy it with CREATE TABLE ... AS SELECT, and drop the old one. The copy has no indexes, tags or earlier versions.");
  }

  @Override
  public List<String> namespaces(List<String> parent) {
    return entries().namesIn(parent, CatalogEntries.Entry::isNamespace).sorted().toList();
  }

  @Override
  public boolean hasNamespace(List<String> namespace) {
    return namespace.isEmpty() || hasNamespace(entries(), namespace);
  }

  private static boolean hasNamespace(CatalogEntries entries, List<String> namespace) {
    return namespace.isEmpty()
        || entries.all().stream()
            .anyMatch(entry -> entry.isNamespace() && entry.id().equals(namespace));
  }

  @Override
  public void createNamespace(List<String> namespace) {
    namespace.forEach(Database::requireValid);
    lance().createNamespace(root, namespace);
  }

  @Override
  public void empty(List<String> namespace) {
    entries().all().stream()
        .filter(entry -> entry.isTable() && entry.isIn(namespace))
        .forEach(table -> drop(table.id()));
    CatalogEntries.remove(engine, root, entry -> entry.isNamespace() && entry.isIn(namespace));
  }

  /**
   * It also removes the names that unfinished writes have reserved in the namespace.
   *
   * <p>A write commits and then looks for its name. This removes the names and then looks for
   * commits. So one of the two sees the other.
   */
  @Override
  public boolean dropIfEmpty(List<String> namespace) {
    if (!tables(namespace).isEmpty() || !namespaces(namespace).isEmpty()) {
      return false;
    }
    List<CatalogEntries.Entry> removed =
        CatalogEntries.remove(
            engine,
            root,
            entry ->
                entry.isIn(namespace) || (entry.isNamespace() && entry.id().equals(namespace)));
    List<CatalogEntries.Entry> tables =
        removed.stream().filter(CatalogEntries.Entry::isTable).toList();
    if (removed.stream()
        .anyMatch(
            entry ->
                entry.isTable()
                    ? engine.snapshots().exists(locationOf(entry))
                    : entry.isNamespace() && entry.isIn(namespace))) {
      removed.stream()
          .filter(CatalogEntries.Entry::isNamespace)
          .sorted(Comparator.comparingInt(entry -> entry.id().size()))
          .forEach(entry -> createNamespace(entry.id()));
      tables.forEach(entry -> lance().registerTable(root, entry.id(), entry.folder()));
      return false;
    }
    for (CatalogEntries.Entry reserved : tables) {
      requireOwnFolder(locationOf(reserved), reserved.id(), entries());
      TableRemoval.run(locationOf(reserved));
      removeMark(reserved);
    }
    return true;
  }

  private CatalogEntries entries() {
    return CatalogEntries.of(engine, root);
  }

  /** An entry wins over a folder of the same name. */
  private Optional<TableLocation> placeOf(CatalogEntries entries, List<String> id) {
    Optional<TableLocation> listed = entries.table(id).map(this::locationOf);
    if (listed.isPresent() || id.size() > 1 || !FOUND_NAME.matcher(id.get(0)).matches()) {
      return listed;
    }
    TableLocation folder = root.below(id.get(0) + SUFFIX);
    boolean isFile =
        folder.store() == TableLocation.Store.LOCAL && Files.isRegularFile(Path.of(folder.uri()));
    return isFile
            || TableFiles.of(folder)
                .filter(files -> call(() -> files.list("")).contains(UNLISTED))
                .isPresent()
        ? Optional.empty()
        : Optional.of(folder);
  }

  private TableLocation locationOf(CatalogEntries.Entry table) {
    String path =
        table.folder().matches("/.*|\\w[\\w+.-]*:/.*")
            ? table.folder()
            : root.resolve(table.folder());
    return root.at(path);
  }

  /** Only Lance can list a store whose files can't be reached. */
  private Stream<String> foldersAtTop() {
    return TableFiles.of(root)
        .map(
            files ->
                call(() -> files.list("")).stream()
                    .filter(name -> name.endsWith(SUFFIX + "/"))
                    .map(name -> name.substring(0, name.lastIndexOf(SUFFIX))))
        .orElseGet(() -> lance().foldersAtTop(root).stream());
  }

  static void requireValid(String name) {
    if (!NAME.matcher(name).matches() || name.equals(CatalogEntries.TABLE_NAME)) {
      throw new LanceIdxException(
          "'%s' can't be a name in a Lance catalog. Use letters, digits, '_', '-' and, after the first, '.'."
              .formatted(name));
    }
  }

  /** Throws unless the folder lies inside the root, and shares no file with another table. */
  private void requireOwnFolder(TableLocation table, List<String> id, CatalogEntries entries) {
    boolean inside =
        table.uri().startsWith(root.resolve("")) && !(table.uri() + "/").matches(".*/\\.\\.?/.*");
    if (inside
        && table.store() == TableLocation.Store.LOCAL
        && Files.exists(Path.of(table.uri()))) {
      inside =
          call(
              () -> {
                try (Stream<Path> files = Files.walk(Path.of(table.uri()))) {
                  return Path.of(table.uri())
                          .toRealPath()
                          .startsWith(Path.of(root.uri()).toRealPath())
                      && files.noneMatch(Files::isSymbolicLink);
                }
              });
    }
    boolean shared =
        Stream.concat(
                Stream.of(root.below(CatalogEntries.TABLE_NAME)),
                entries.all().stream()
                    .filter(other -> other.isTable() && !other.id().equals(id))
                    .map(this::locationOf))
            .anyMatch(
                other ->
                    other.resolve("").startsWith(table.resolve(""))
                        || table.resolve("").startsWith(other.resolve("")));
    if (!inside || shared) {
      throw new LanceIdxException(
          "Can't drop Lance table %s: it lies outside the catalog's root, %s, has a symbolic link, or shares its folder with another table. Delete its files yourself."
              .formatted(table, root));
    }
  }

  /**
   * Lance marks a reserved name with a file, and for a name outside ASCII puts it in another folder
   * than it records.
   */
  private void removeMark(CatalogEntries.Entry table) {
    String escaped = URLEncoder.encode(table.folder(), UTF_8).replace("%24", "$");
    if (table.isTable() && !table.folder().contains("/") && !escaped.equals(table.folder())) {
      call(
          Executors.callable(() -> TableFiles.toChange(root).delete(escaped + "/.lance-reserved")));
    }
  }

  private Namespaces lance() {
    return engine.storage().namespaces();
  }

  private <T> T call(Callable<T> work) {
    return Failures.call("Can't use the Lance catalog at " + root, root, work);
  }
}
