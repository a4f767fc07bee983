package io.lanceidx.dev.workload;

import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * Tables, queries on them, and the conditions to run those under unless the user names others.
 *
 * @param title says what the tables hold and how they are indexed
 * @param rows the value of the rows placeholder, or 0 where the size is fixed
 * @param settings for every Spark contender
 * @param contenders their names on the command line; none means all
 * @param tables those that a query names
 */
public record Workload(
    String title,
    long rows,
    String heap,
    Map<String, String> settings,
    List<String> contenders,
    Sink sink,
    List<Table> tables,
    List<Query> queries)
    implements Serializable {
  /** Where the rows of a timed run go. */
  public enum Sink {
    COLLECT,
    /** Too many to collect: they are dropped, and an untimed checksum is the answer. */
    NOOP
  }

  public Workload {
    settings = Map.copyOf(settings);
    contenders = List.copyOf(contenders);
    tables = List.copyOf(tables);
    queries = List.copyOf(queries);
  }
}
