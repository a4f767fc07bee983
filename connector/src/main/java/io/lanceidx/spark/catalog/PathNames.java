package io.lanceidx.spark.catalog;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.spark.options.Options;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.Identifier;

/** A catalog without a root, in which a table's name is its path. */
public record PathNames(String catalog, Options options) implements TableNames {
  /** A name is left for the session to look up. */
  @Override
  public Options resolve(String nameOrPath) {
    return options.at(nameOrPath);
  }

  @Override
  public Optional<Options> find(Identifier table) {
    return Optional.of(reserve(table))
        .filter(found -> Engine.ofJvm().snapshots().exists(found.location()));
  }

  @Override
  public Options reserve(Identifier table) {
    if (table.namespace().length > 0) {
      throw new IllegalArgumentException(
          "A Lance table is named by its path in backticks, as in `%s`.`/data/t.lance`, not %s."
              .formatted(catalog, table));
    }
    return options.at(table.name());
  }

  @Override
  public boolean leadsTo(Identifier table, String path) {
    return table.name().equals(path);
  }

  @Override
  public ListedNames listFor(String statement) {
    throw new UnsupportedOperationException(
        "Catalog %s names tables by their paths, and does not support %s. Use a catalog whose 'root' setting is the tables' folder."
            .formatted(catalog, statement));
  }
}
