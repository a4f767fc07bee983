package io.lanceidx.core.catalog;

import io.lanceidx.core.table.TableLocation;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Tables by name. A namespace is a list of names, and empty for the top. A table's id is its
 * namespace and then its name.
 */
public sealed interface Catalog permits Database, ServedCatalog {
  /** Those that have a version. */
  List<String> tables(List<String> namespace);

  /** A service is taken at its word, so its table may have no version. */
  Optional<TableLocation> find(List<String> id);

  /** Where a new table is to be written. It shows once its first version is committed. */
  TableLocation reserve(List<String> id);

  /**
   * Whether the id still leads to a path that {@link #reserve} gave, whether or not a table is
   * there yet.
   */
  boolean leadsTo(List<String> id, String path);

  /** Gives back what {@link #reserve} took, unless a table has come of it. */
  void release(List<String> id, String path);

  /** Deletes the table with all its files. */
  void drop(List<String> id);

  void rename(List<String> id, List<String> newId);

  List<String> namespaces(List<String> parent);

  boolean hasNamespace(List<String> namespace);

  void createNamespace(List<String> namespace);

  /** Deletes all tables and namespaces in it. */
  void empty(List<String> namespace);

  /** Removes a namespace. False, with all as it was, if it holds a table or a namespace. */
  boolean dropIfEmpty(List<String> namespace);

  static List<String> idOf(List<String> namespace, String name) {
    return Stream.concat(namespace.stream(), Stream.of(name)).toList();
  }
}
