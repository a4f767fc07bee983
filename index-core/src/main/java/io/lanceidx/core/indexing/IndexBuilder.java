package io.lanceidx.core.indexing;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.storage.IndexBuilds;
import io.lanceidx.core.storage.StagedSegment;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.TableVersion;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Has Lance build an index from its stored column.
 *
 * @param olderWriter whether the table has a writer that needs each index in one segment
 */
public record IndexBuilder(String name, Column column, IndexKind kind, boolean olderWriter)
    implements Serializable {
  /** The kinds that Lance can build on a column and queries can use, or why there is none. */
  public static Outcome<List<IndexKind>> kindsFor(
      Engine engine, TableVersion table, Column column) {
    Optional<String> oddity = engine.storage().indexBuilds().whyUnindexable(table, column);
    if (oddity.isPresent()) {
      return Outcome.declined("it " + oddity.get() + ". Save a plain copy of it, and index that");
    }
    return Outcome.accepted(
            Arrays.stream(IndexKind.values()).filter(kind -> kind.suits(column.type())).toList())
        .require(
            kinds -> !kinds.isEmpty(),
            "its values have no order. Index a scalar, a field of a struct or a list of scalars");
  }

  /** Lance builds a label list, or any index of no rows, only for the whole table. */
  public boolean buildsInParts(List<Fragment> table) {
    return kind != IndexKind.LABEL_LIST && !table.isEmpty() && !olderWriter;
  }

  /**
   * Builds a segment for the fragments, which are all of the table's unless it {@link
   * #buildsInParts}. It commits nothing.
   */
  public StagedSegment build(Engine engine, TableVersion table, List<Fragment> fragments) {
    IndexBuilds lance = engine.storage().indexBuilds();
    IndexBuilds.Spec index = new IndexBuilds.Spec(name, column, kind);
    if (buildsInParts(fragments)) {
      return lance.buildPart(table, index, fragments.stream().map(Fragment::id).toList());
    }
    return Failures.call(
        "Can't build index '%s' of Lance table %s".formatted(name, table.location()),
        table.location(),
        () -> {
          try (IndexDraft draft = IndexDraft.of(engine, table)) {
            draft.run(() -> lance.buildWhole(draft.table(), draft.manifest(), index));
            return draft.result().added().get(0);
          }
        });
  }
}
