package io.lanceidx.core.index;

import io.lanceidx.core.lance.DamagedFileException;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.TableVersion;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the log, once a JVM for each index, that its fragments are scanned and what cures it. */
public final class IndexWarnings {
  private static final Logger LOG = LoggerFactory.getLogger(IndexWarnings.class);
  private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

  private IndexWarnings() {}

  public static void damaged(TableVersion table, IndexBinding index, DamagedFileException damage) {
    warn(table, index, "can't be used: " + damage.getMessage());
  }

  public static void stale(TableVersion table, IndexBinding index) {
    warn(table, index, "is stale: it lists a row under two keys, or under none");
  }

  private static void warn(TableVersion table, IndexBinding index, String problem) {
    if (WARNED.add(table.location().resolve(index.file("")))) {
      LOG.warn(
          "Index '{}' of {} {}. Its fragments are scanned instead. Rebuild it with create_index.",
          index.name(),
          table,
          problem);
    }
  }
}
