package io.lanceidx.spark.catalog;

import io.lanceidx.spark.options.Options;
import java.io.File;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.connector.catalog.Identifier;

/** How a catalog's names lead to the paths of tables. */
public sealed interface TableNames permits PathNames, FolderNames {
  /** The catalog's settings, without those that say where its tables are. */
  Options options();

  static TableNames of(String catalog, Map<String, String> settings) {
    Map<String, String> rest = new HashMap<>(Options.of(settings).given());
    String kind = rest.remove("impl");
    String root = rest.remove("root");
    if (kind != null && !(kind.equalsIgnoreCase("dir") && root != null)) {
      throw new IllegalArgumentException(
          "Catalog %s can only be a folder of Lance tables. Set its 'root' to that folder, and its 'impl' to 'dir' or not at all."
              .formatted(catalog));
    }
    return root == null
        ? new PathNames(catalog, Options.of(rest))
        : new FolderNames(catalog, root, Options.of(rest));
  }

  /** Whether a text that may also be a table's name is to be taken for its path. */
  static boolean isPath(String text) {
    return text.isBlank()
        || (text.contains("/") && !text.startsWith("`"))
        || new File(text, "_versions").exists();
  }

  /** The path of the table that a user has given by its name in this catalog, or by its path. */
  String pathOf(String nameOrPath);

  /** The path of the table, if there is one. */
  Optional<String> find(Identifier table);

  /** Where a new table is to be written. */
  String reserve(Identifier table) throws NoSuchNamespaceException;

  /** Whether the name still stands for a path that it was found or reserved at. */
  boolean leadsTo(Identifier table, String path);

  /** The folder of the catalog, for a statement that needs one. */
  FolderNames folderFor(String statement);
}
