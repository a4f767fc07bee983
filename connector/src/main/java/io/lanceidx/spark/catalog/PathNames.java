package io.lanceidx.spark.catalog;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.spark.options.Options;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.Identifier;

/** A catalog without a root, in which a table's name is its path. */
public record PathNames(String catalog, Options options) implements TableNames {
  /** A name is left for the session to look up. */
  @Override
  public String pathOf(String nameOrPath) {
    return nameOrPath;
  }

  @Override
  public Optional<String> find(Identifier table) {
    return Optional.of(reserve(table))
        .filter(path -> Engine.ofJvm().snapshots().exists(options.at(path).location()));
  }

  @Override
  public String reserve(Identifier table) {
    if (table.namespace().length > 0) {
      throw new IllegalArgumentException(
          "A Lance table is named by its path in backticks, as in `%s`.`/data/t.lance`, not %s."
              .formatted(catalog, table));
    }
    return table.name();
  }

  @Override
  public boolean leadsTo(Identifier table, String path) {
    return table.name().equals(path);
  }

  @Override
  public FolderNames folderFor(String statement) {
    throw new UnsupportedOperationException(
        "Catalog %s names tables by their paths, and does not support %s. Use a catalog whose 'root' setting is the tables' folder."
            .formatted(catalog, statement));
  }
}
