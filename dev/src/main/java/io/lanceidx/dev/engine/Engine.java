package io.lanceidx.dev.engine;

import io.lanceidx.dev.workload.Table;
import java.sql.SQLException;

/** A started query engine. */
public interface Engine extends AutoCloseable {
  /** Whether queries read a table's files, or a copy that was loaded when the table was opened. */
  enum Residence {
    FILES,
    MEMORY
  }

  /** Makes a table, in the format that this engine reads, a view of its name. */
  void open(Table table) throws SQLException;

  /** Runs a query and collects its rows. */
  Execution collect(String sql) throws SQLException;

  /** Runs a query, reads every value of every row, and keeps none. */
  Execution drain(String sql) throws SQLException;

  /** The route of a query, where its tables are read through lance-idx. */
  default String route(String sql) {
    return "";
  }

  /** The Spark tasks that have ended since the engine started. */
  default long tasks() {
    return 0;
  }

  @Override
  void close() throws SQLException;
}
