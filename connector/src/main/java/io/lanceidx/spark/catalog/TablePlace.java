package io.lanceidx.spark.catalog;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.TableProperties;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/**
 * Where a statement that makes or replaces a table writes.
 *
 * @param isReserved whether the name was taken for this statement, and is to be given back if it
 *     fails
 */
public record TablePlace(TableNames names, Identifier table, Options options, boolean isReserved)
    implements PendingTable.Name {
  public static TablePlace of(TableNames names, Identifier table) throws NoSuchNamespaceException {
    Optional<Options> present = present(names, table);
    return new TablePlace(
        names,
        table,
        present.isPresent() ? present.get() : names.reserve(table),
        present.isEmpty());
  }

  /** Empty for a name that is free, or only reserved. */
  public static Optional<Options> present(TableNames names, Identifier table) {
    return names.find(table).filter(found -> Engine.ofJvm().snapshots().exists(found.location()));
  }

  /** Takes the properties of the statement, its options among them. */
  public PendingTable pending(
      StructType columns, Map<String, String> properties, PendingTable.IfPresent ifPresent) {
    try {
      return new PendingTable(
          options.with(TableProperties.optionsOf(properties)).at(options.path()),
          columns,
          TableProperties.keptOf(properties),
          ifPresent,
          this);
    } catch (RuntimeException refused) {
      release();
      throw refused;
    }
  }

  @Override
  public boolean isHeld() {
    return names.leadsTo(table, options.path());
  }

  @Override
  public void release() {
    try {
      if (isReserved) {
        names.release(table, options.path());
      }
    } catch (LanceIdxException secondFailure) {
      LoggerFactory.getLogger(TablePlace.class)
          .warn("The name {} stays reserved.", table, secondFailure);
    }
  }
}
