package io.lanceidx.core.lance.write;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;

/**
 * Refuses, before any work is done, to compact a table that is not known to come through it whole.
 */
public final class CompactionGuard {
  /**
   * The types of index, besides those that are read here, that were tested to hold stable row ids.
   */
  private static final Pattern HOLDS_STABLE_IDS = Pattern.compile("inverted|ngram|vector|ivf_.*");

  private CompactionGuard() {}

  public static void requirePossible(Snapshot snapshot) {
    TableVersion table = snapshot.table();
    table
        .spoiledColumns()
        .keySet()
        .forEach(name -> table.requireReadable(table.column(List.of(name)).orElseThrow()));
    for (IndexSegment segment : snapshot.segments()) {
      if (table.stableRowIds() && !followsMovedRows(segment)) {
        throw CommitGuard.refusal(
            table.location(),
            "with stable row ids, Lance could leave index '%s' pointing at the rows' old places. Drop it, compact, and build it again"
                .formatted(segment.name()));
      }
    }
    try (Dataset dataset = Datasets.open(table)) {
      FileFormat format = CommitGuard.requireRewritable(table.location(), dataset);
      if (!format.keepsNullStructs()) {
        requireStoredStructs(table, CommitGuard.manifestOf(table.location(), dataset));
      }
      Schema schema = WriteTarget.extending(table.location(), dataset, format).schema();
      Optional<String> oddity = StoredForms.uncopyable(schema);
      if (oddity.isPresent() && !ListHazards.columnsAtRisk(schema, format).isEmpty()) {
        throw CommitGuard.refusal(
            table.location(),
            "%s, and in this file format Lance's own rewrite spoils arrays and maps. Compact it with the tool that made it"
                .formatted(oddity.get()));
      }
    }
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
          throw CommitGuard.refusal(
              table.location(),
              "column '%s' is NULL in the rows from before it was added, and this file format can't store a NULL struct. Use CREATE OR REPLACE TABLE ... AS SELECT"
                  .formatted(field.getName()));
        }
      }
    }
  }
}
