package io.lanceidx.dev.engine;

import io.lanceidx.dev.corpus.Twins;
import java.sql.SQLException;

/** A started query engine. */
public interface Engine extends AutoCloseable {
  /** Makes a table, in the format that this engine reads, the view {@code t}. */
  void open(Twins table) throws SQLException;

  /** Runs a query and collects its rows. */
  Execution collect(String sql) throws SQLException;

  /** Runs a query, reads every value of every row, and keeps none. */
  Execution drain(String sql) throws SQLException;

  /** The route of a query, where {@code t} is read through lance-idx. */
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
