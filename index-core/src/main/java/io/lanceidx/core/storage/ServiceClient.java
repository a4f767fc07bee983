package io.lanceidx.core.storage;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The requests to one catalog service. A namespace is a list of names, and a table's id is its
 * namespace and then its name. A result is empty or false only where the service has said so: any
 * other failure is thrown.
 */
public interface ServiceClient {
  /** What the service says of a table. {@code vended} are storage options, and may hold secrets. */
  record Entry(String location, Map<String, String> vended, boolean managesVersions) {
    @Override
    public String toString() {
      return location;
    }
  }

  /** Whether a list of tables has those whose name is taken but which have no version yet. */
  enum Declared {
    LISTED,
    LEFT_OUT
  }

  Optional<Entry> describe(List<String> table);

  /**
   * Takes the name for a new table, whose place the service chooses. Empty if the name is taken.
   */
  Optional<Entry> declare(List<String> table);

  /** The service deletes the files. */
  void drop(List<String> table);

  /** Gives up the name, and leaves any files. */
  void deregister(List<String> table);

  void rename(List<String> table, List<String> newId);

  List<String> tables(List<String> namespace, Declared declared);

  /** None if the service has no namespaces. */
  List<String> namespaces(List<String> parent);

  boolean hasNamespace(List<String> namespace);

  void createNamespace(List<String> namespace);

  /** False if something is in it. */
  boolean dropNamespace(List<String> namespace);
}
