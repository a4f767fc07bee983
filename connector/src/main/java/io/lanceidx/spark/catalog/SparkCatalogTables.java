package io.lanceidx.spark.catalog;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.engine.Snapshots;
import io.lanceidx.spark.compat.SessionCatalogCall;
import io.lanceidx.spark.convert.TableColumns;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.read.LanceTable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** Tables that Spark's own catalog keeps: {@code CREATE TABLE t USING `lance-idx` LOCATION ...}. */
public final class SparkCatalogTables {

  private SparkCatalogTables() {}

  /** Empty unless it is Spark's catalog that asks for the table. */
  public static Optional<LanceTable> of(StructType declared, Options options) {
    return SessionCatalogCall.current()
        .map(
            call ->
                call == SessionCatalogCall.CREATE
                    ? create(declared, options)
                    : load(declared, options));
  }

  /**
   * Columns that were declared as a selection, or in another order, stay so. Such a table is only
   * read.
   */
  private static LanceTable load(StructType declared, Options options) {
    NamedTable table;
    try {
      table = NamedTable.located(options);
    } catch (LanceIdxException unreachable) {
      // Spark loads a table to drop it, too. A query meets the error again.
      return LanceTable.withSchema(declared, options);
    }
    List<String> stored = List.of(table.schema().fieldNames());
    List<String> listed = List.of(declared.fieldNames());
    boolean selects = stored.containsAll(listed) && Collections.indexOfSubList(stored, listed) != 0;
    return selects ? LanceTable.withSchema(declared, options) : table;
  }

  /**
   * Makes an empty Lance table where there is none, and else checks that it has the declared
   * columns.
   */
  private static LanceTable create(StructType declared, Options options) {
    Options.requireNoneOfOneWrite(options.given(), "a table");
    Snapshots snapshots = Engine.ofJvm().snapshots();
    if (!snapshots.exists(options.location())) {
      PendingTable.atPath(options, declared, PendingTable.IfPresent.KEEP).commitStagedChanges();
    }
    TableColumns stored =
        new TableColumns(declared, snapshots.load(options.location(), options.selector()).table());
    Arrays.stream(declared.fieldNames()).forEach(stored::toRead);
    return LanceTable.withSchema(declared, options);
  }
}
