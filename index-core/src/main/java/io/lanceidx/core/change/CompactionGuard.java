package io.lanceidx.core.change;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.storage.CheckedVersion;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Refuses, before any work is done, to compact a table that is not known to come through it whole.
 */
public final class CompactionGuard {
  /**
   * The types of index, besides those that are read here, that were tested to hold stable row ids.
   */
  private static final Pattern HOLDS_STABLE_IDS = Pattern.compile("inverted|ngram|vector|ivf_.*");

  private CompactionGuard() {}

  /** The version, for a task that rewrites some of its fragments. */
  public static CheckedVersion checked(Engine engine, TableVersion table) {
    Head head = Head.at(engine, table);
    return new CheckedVersion(table, head.manifest(), head.requireRewritable());
  }

  public static void requirePossible(Engine engine, Snapshot snapshot) {
    TableVersion table = snapshot.table();
    table.requireUnspoiled();
    for (IndexSegment segment : snapshot.segments()) {
      if (table.stableRowIds() && !followsMovedRows(segment)) {
        throw new RefusedChangeException(
            table.location(),
            "with stable row ids, Lance could leave index '%s' pointing at the rows' old places. Drop it, compact, and build it again"
                .formatted(segment.name()));
      }
    }
    CheckedVersion version = checked(engine, table);
    if (!version.format().keepsNullStructs()) {
      requireStoredStructs(table, version.manifest());
    }
    engine
        .storage()
        .rewrites()
        .whyNoMerge(version)
        .ifPresent(
            reason -> {
              throw new RefusedChangeException(
                  table.location(), reason + ". Compact it with the tool that made it");
            });
  }

  /** With stable row ids, a commit makes every index cover the new fragments, whatever it holds. */
  private static boolean followsMovedRows(IndexSegment segment) {
    return HOLDS_STABLE_IDS.matcher(segment.type()).matches()
        || segment
            .binding()
            .toOptional()
            .filter(read -> read.rowIds() == IndexBinding.RowIds.STABLE)
            .isPresent();
  }

  /** A column that was added later has no file in the older fragments, and is NULL there. */
  private static void requireStoredStructs(TableVersion table, ManifestFile manifest) {
    for (Proto.SchemaField field : manifest.childrenOf(-1)) {
      if (field.getType().equals("struct")) {
        Set<Integer> ids = manifest.idsWithin(field.getId());
        if (manifest.fragments().keySet().stream()
            .anyMatch(id -> manifest.filesHolding(id, ids).isEmpty())) {
          throw new RefusedChangeException(
              table.location(),
              "column '%s' is NULL in the rows from before it was added, and this file format can't store a NULL struct. Use CREATE OR REPLACE TABLE ... AS SELECT"
                  .formatted(field.getName()));
        }
      }
    }
  }
}
