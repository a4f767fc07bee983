package io.lanceidx.core.lance;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexBinding.Risk;
import io.lanceidx.core.table.IndexBinding.RowIds;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.RemapRecord;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.lance.index.Index;
import org.lance.index.IndexType;

/** Decides, from the manifest alone, which index segments can be read and how. */
final class ManifestIndexes {
  private static final String REMAP_INDEX = "__lance_frag_reuse";
  private static final String SYSTEM_INDEX_PREFIX = "__lance_";

  /** From this version on, an index holds addresses even in a table with stable row ids. */
  private static final int ADDRESS_VERSION = 1;

  /** A btree of version 2 may hold encoded composite keys. */
  private static final int NEWEST_KNOWN_VERSION = 1;

  private final TableVersion table;
  private final Map<Integer, Column> columnsById;
  private final Map<Integer, Integer> rowsById = new HashMap<>();

  private final Risk risk;

  ManifestIndexes(TableVersion table, ManifestSchema schema, ManifestFragments fragments) {
    this.table = table;
    this.columnsById = schema.columnsById();
    fragments.fragments().forEach(fragment -> rowsById.put(fragment.id(), fragment.physicalRows()));

    this.risk =
        table.stableRowIds() || fragments.rewrittenInPlace() ? Risk.MAY_BE_STALE : Risk.NONE_SEEN;
  }

  static Optional<RemapRecord> remapRecord(List<Index> indexes) {
    return indexes.stream()
        .filter(index -> index.name().equals(REMAP_INDEX))
        .findFirst()
        .map(
            index ->
                new RemapRecord(
                    index.uuid(), new Value.Bytes(index.indexDetails().orElse(new byte[0]))));
  }

  List<IndexSegment> describe(List<Index> indexes) {
    return indexes.stream()
        .filter(index -> !index.name().startsWith(SYSTEM_INDEX_PREFIX))
        .map(this::describe)
        .toList();
  }

  private IndexSegment describe(Index index) {
    Optional<Column> column =
        index.fields().size() == 1
            ? Optional.ofNullable(columnsById.get(index.fields().get(0)))
            : Optional.empty();
    String type =
        index.indexType() == null ? "unknown" : index.indexType().name().toLowerCase(Locale.ROOT);
    return new IndexSegment(
        index.name(),
        index.uuid(),
        column,
        type,
        Set.copyOf(index.fragments().orElse(List.of())),
        column
            .map(on -> kindOf(index.indexType(), type).flatMap(kind -> bind(index, on, kind)))
            .orElse(Outcome.declined("it is not on one column")));
  }

  private static Outcome<IndexKind> kindOf(@Nullable IndexType type, String typeName) {
    if (type == IndexType.BITMAP || type == IndexType.BTREE || type == IndexType.LABEL_LIST) {
      return Outcome.accepted(IndexKind.valueOf(type.name()));
    }
    return Outcome.declined("indexes of type " + typeName + " are not read");
  }

  private Outcome<IndexBinding> bind(Index index, Column column, IndexKind kind) {
    if (index.indexVersion() > NEWEST_KNOWN_VERSION) {
      return Outcome.declined("its version, " + index.indexVersion() + ", is not known");
    }
    if (index.baseId().isPresent()) {
      return Outcome.declined("its files belong to the table that this one was cloned from");
    }
    if (index.fragments().isEmpty()) {
      return Outcome.declined("it does not say which fragments it covers");
    }
    boolean orderedKeys =
        kind.holdsValues()
            ? column.type().isOrdered()
            : column.type() instanceof ColumnType.ListOf list && list.element().isOrdered();
    if (!orderedKeys) {
      return Outcome.declined("its keys have no order in Spark");
    }
    if (!kind.holdsValues() && risk == Risk.MAY_BE_STALE) {
      return Outcome.declined(
          "a label list can't be verified, and the table has stable row ids or a column rewritten in place");
    }
    long rows =
        index.fragments().get().stream().mapToLong(id -> rowsById.getOrDefault(id, 0)).sum();
    return Outcome.accepted(
        new IndexBinding(column, index.name(), index.uuid(), kind, rows, rowIdsOf(index), risk));
  }

  private RowIds rowIdsOf(Index index) {
    if (table.stableRowIds() && index.indexVersion() < ADDRESS_VERSION) {
      return RowIds.STABLE;
    }
    return table.remap() == null ? RowIds.ADDRESSES : RowIds.REMAPPED;
  }
}
