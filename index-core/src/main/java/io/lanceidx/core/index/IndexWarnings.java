package io.lanceidx.core.index;

import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.TableVersion;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the log, once a JVM for each index, that its fragments are scanned and what cures it. */
public final class IndexWarnings {
  private static final Logger LOG = LoggerFactory.getLogger(IndexWarnings.class);
  private static final String REBUILD = " Rebuild it with create_index.";
  private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

  private IndexWarnings() {}

  public static void unusable(
      TableVersion table, IndexBinding index, UnusableFileException problem) {
    warn(
        table,
        index,
        "can't be used: " + problem.getMessage(),
        problem instanceof DamagedFileException ? REBUILD : "");
  }

  public static void stale(TableVersion table, IndexBinding index) {
    warn(table, index, "is stale: it does not list each row under exactly its value", REBUILD);
  }

  private static void warn(TableVersion table, IndexBinding index, String problem, String cure) {
    if (WARNED.add(table.location().identity() + index.uuid() + cure)) {
      LOG.warn(
          "Index '{}' of {} {}. Its fragments are scanned instead.{}",
          index.name(),
          table,
          problem,
          cure);
    }
  }
}
