package io.lanceidx.core.lance.namespace;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.lance.LanceRuntime;
import io.lanceidx.core.lance.manifest.SnapshotLoader;
import io.lanceidx.core.table.TableLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.errors.NamespaceNotFoundException;
import org.lance.namespace.errors.TableNotFoundException;
import org.lance.namespace.model.CreateNamespaceRequest;
import org.lance.namespace.model.DeclareTableRequest;
import org.lance.namespace.model.DescribeTableRequest;
import org.lance.namespace.model.DropNamespaceRequest;
import org.lance.namespace.model.DropTableRequest;
import org.lance.namespace.model.ListNamespacesRequest;
import org.lance.namespace.model.ListTablesRequest;

/**
 * A folder of Lance tables: a LanceDB database or, by its other name, a directory namespace. A
 * table at the top is the folder {@code NAME.lance}. Nested namespaces and their tables are listed
 * in a table of their own, {@code __manifest}.
 *
 * <p>A namespace is a list of names, and empty for the top. A table's id is its namespace and then
 * its name.
 */
public record Database(TableLocation root) {
  private static final String MANIFEST = "__manifest";

  /** What LanceDB takes for a name. It can't lead out of the root. */
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_-][\\p{L}\\p{N}_.-]*");

  /**
   * A name that another tool has given can hold more, but nothing that a path or an id would be
   * split at.
   */
  private static final Pattern FOUND_NAME = Pattern.compile("[^/\\\\$%?#\\p{Cntrl}]+");

  /**
   * Lance makes the manifest as soon as it is told to use one, so a mere reader must not tell it
   * that.
   */
  private enum Manifest {
    USED,
    IGNORED
  }

  /** Those that have a version: a folder that a write has only begun to fill is no table yet. */
  public List<String> tables(List<String> namespace) {
    return call(
            manifest(),
            lance ->
                lance
                    .listTables(new ListTablesRequest().id(namespace).includeDeclared(false))
                    .getTables())
        .stream()
        .sorted()
        .toList();
  }

  /** The table's path, if there is such a table. */
  public Optional<String> find(List<String> id) {
    return pathOf(id).filter(path -> SnapshotLoader.exists(locationAt(path)));
  }

  /** Where a new table is to be written. It shows once its first version is committed. */
  public String reserve(List<String> id) {
    requireValid(id.get(id.size() - 1));
    if (id.size() == 1) {
      Optional<String> known = pathOf(id);
      String folder = root.resolve(id.get(0) + ".lance");
      if (known.isEmpty() && SnapshotLoader.exists(locationAt(folder))) {
        throw new LanceIdxException(
            "Can't make table %s: %s holds a Lance table that was taken off the catalog. Move or delete it."
                .formatted(id.get(0), folder));
      }
      return known.orElse(folder);
    }
    return pathOf(id)
        .orElseGet(
            () ->
                call(
                    Manifest.USED,
                    lance -> lance.declareTable(new DeclareTableRequest().id(id)).getLocation()));
  }

  /** Deletes the table with all its files. */
  public void drop(List<String> id) {
    requireInside(locationAt(pathOf(id).orElseThrow()));
    DropTableRequest request = new DropTableRequest().id(id);
    // With the manifest, Lance drops only the tables that are listed in it.
    if (found(manifest(), lance -> lance.dropTable(request)).isEmpty()) {
      call(Manifest.IGNORED, lance -> lance.dropTable(request));
    }
  }

  public List<String> namespaces(List<String> parent) {
    return manifest() == Manifest.IGNORED
        ? List.of()
        : call(
                Manifest.USED,
                lance ->
                    lance.listNamespaces(new ListNamespacesRequest().id(parent)).getNamespaces())
            .stream()
            .sorted()
            .toList();
  }

  public boolean hasNamespace(List<String> namespace) {
    int last = namespace.size() - 1;
    return last < 0
        || (areFindable(namespace)
            && namespaces(namespace.subList(0, last)).contains(namespace.get(last)));
  }

  public void createNamespace(List<String> namespace) {
    namespace.forEach(Database::requireValid);
    call(Manifest.USED, lance -> lance.createNamespace(new CreateNamespaceRequest().id(namespace)));
  }

  /** Deletes it with all that is in it, such as the names that failed writes have reserved. */
  public void dropNamespace(List<String> namespace) {
    namespaces(namespace).forEach(child -> dropNamespace(idOf(namespace, child)));
    call(
            Manifest.USED,
            lance -> lance.listTables(new ListTablesRequest().id(namespace)).getTables())
        .forEach(table -> drop(idOf(namespace, table)));
    call(Manifest.USED, lance -> lance.dropNamespace(new DropNamespaceRequest().id(namespace)));
  }

  public static List<String> idOf(List<String> namespace, String name) {
    return Stream.concat(namespace.stream(), Stream.of(name)).toList();
  }

  private Optional<String> pathOf(List<String> id) {
    Manifest manifest = manifest();
    return !areFindable(id) || (id.size() > 1 && manifest == Manifest.IGNORED)
        ? Optional.empty()
        : found(
            manifest,
            lance -> lance.describeTable(new DescribeTableRequest().id(id)).getLocation());
  }

  private static boolean areFindable(List<String> names) {
    return names.stream().allMatch(FOUND_NAME.asMatchPredicate());
  }

  private static void requireValid(String name) {
    if (!NAME.matcher(name).matches() || name.equals(MANIFEST)) {
      throw new LanceIdxException(
          "'%s' can't be a name in a Lance catalog. Use letters, digits, '_', '-' and, after the first, '.'."
              .formatted(name));
    }
  }

  /** Lance follows symbolic links when it deletes a folder. */
  private void requireInside(TableLocation table) {
    boolean inside = table.uri().startsWith(root.resolve("")) && !table.uri().contains("/../");
    if (inside
        && table.store() == TableLocation.Store.LOCAL
        && Files.exists(Path.of(table.uri()))) {
      try (Stream<Path> files = Files.walk(Path.of(table.uri()))) {
        inside =
            Path.of(table.uri()).toRealPath().startsWith(Path.of(root.uri()).toRealPath())
                && files.noneMatch(Files::isSymbolicLink);
      } catch (IOException error) {
        throw Datasets.failure("Can't drop Lance table " + table, table, error);
      }
    }
    if (!inside) {
      throw new LanceIdxException(
          "Can't drop Lance table %s: it lies outside the catalog's root, %s, or has a symbolic link. Delete its files yourself."
              .formatted(table, root));
    }
  }

  private TableLocation locationAt(String path) {
    return new TableLocation(
        TableLocation.parse(path, Map.of()).uri(), root.storageOptions(), root.hadoopSettings());
  }

  private Manifest manifest() {
    return SnapshotLoader.exists(locationAt(root.resolve(MANIFEST)))
        ? Manifest.USED
        : Manifest.IGNORED;
  }

  private <T> Optional<T> found(Manifest manifest, Function<DirectoryNamespace, T> request) {
    return call(
        manifest,
        lance -> {
          try {
            return Optional.of(request.apply(lance));
          } catch (TableNotFoundException | NamespaceNotFoundException absent) {
            return Optional.empty();
          }
        });
  }

  private <T> T call(Manifest manifest, Function<DirectoryNamespace, T> request) {
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "root", root.uri(), "manifest_enabled", String.valueOf(manifest == Manifest.USED)));
    S3Settings.lanceOptions(root).forEach((name, value) -> settings.put("storage." + name, value));
    BufferAllocator allocator = LanceRuntime.allocator();
    return Datasets.call(
        "Can't use the Lance catalog at " + root,
        root,
        () -> {
          try (DirectoryNamespace lance = new DirectoryNamespace()) {
            lance.initialize(settings, allocator);
            return request.apply(lance);
          }
        });
  }
}
