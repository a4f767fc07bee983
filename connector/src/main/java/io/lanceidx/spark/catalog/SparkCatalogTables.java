package io.lanceidx.spark.catalog;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.manifest.SnapshotLoader;
import io.lanceidx.spark.convert.TableColumns;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.read.LanceTable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/**
 * Tables that Spark's own catalog keeps: {@code CREATE TABLE t USING `lance-idx` LOCATION ...}.
 * That catalog stores a copy of the columns, and hands it to the source just as {@code
 * spark.read.schema(...)} would. The Lance table has the true columns, so the two callers must be
 * told apart, and only the stack does that.
 */
public final class SparkCatalogTables {
  private static final String CATALOG =
      "org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog";
  private static final int MOST_FRAMES = 12;

  private SparkCatalogTables() {}

  /** Empty unless it is Spark's catalog that asks for the table. */
  public static Optional<LanceTable> of(StructType declared, Options options) {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(MOST_FRAMES)
                    .filter(frame -> frame.getClassName().equals(CATALOG))
                    .map(StackWalker.StackFrame::getMethodName)
                    .filter(
                        method -> method.contains("loadTable") || method.contains("createTable"))
                    .findFirst())
        .map(
            method ->
                method.contains("createTable")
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
      table = new NamedTable(options);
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
    if (!SnapshotLoader.exists(options.location())) {
      new PendingTable(options, declared, PendingTable.IfPresent.KEEP, () -> true)
          .commitStagedChanges();
    }
    TableColumns stored =
        new TableColumns(
            declared, SnapshotLoader.load(options.location(), options.selector()).table());
    Arrays.stream(declared.fieldNames()).forEach(stored::toRead);
    return LanceTable.withSchema(declared, options);
  }
}
