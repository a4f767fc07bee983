package io.lanceidx.dev.engine;

import io.lanceidx.dev.workload.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** DuckDB over the Parquet twin, on two threads, with the files' footers cached. */
final class DuckDbEngine implements Engine {
  private final Connection connection;
  private final Residence residence;

  DuckDbEngine(Residence residence) throws SQLException {
    this.residence = residence;
    connection = DriverManager.getConnection("jdbc:duckdb:");
    execute("SET autoinstall_known_extensions = false");
    execute("SET threads = 2");
    execute("SET parquet_metadata_cache = true");
    // Spark's name for it, so that both engines run the same text.
    execute("CREATE MACRO explode(list) AS unnest(list)");
  }

  @Override
  public void open(Table table) throws SQLException {
    String files =
        table.parquet() + (Files.isDirectory(Path.of(table.parquet())) ? "/*.parquet" : "");
    execute(
        "CREATE %s %s AS FROM read_parquet('%s')"
            .formatted(
                residence == Residence.MEMORY ? "TABLE" : "VIEW",
                table.name(),
                files.replace("'", "''")));
  }

  @Override
  public Execution collect(String sql) throws SQLException {
    long start = System.nanoTime();
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      int columns = result.getMetaData().getColumnCount();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int column = 1; column <= columns; column++) {
          Object value = result.getObject(column);
          row.add(
              Objects.toString(
                  value instanceof Timestamp time ? time.toLocalDateTime() : value, "NULL"));
        }
        rows.add(row);
      }
    }
    return new Execution(rows, Execution.millisSince(start), 0);
  }

  @Override
  public Execution drain(String sql) {
    throw new UnsupportedOperationException("DuckDB has no sink to match Spark's noop.");
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
