package io.lanceidx.core.lance.manifest;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.format.Receipt;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexBinding.Risk;
import io.lanceidx.core.table.IndexBinding.RowIds;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.RemapRecord;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.lance.index.Index;

/** Decides, from the manifest alone, which index segments can be read and how. */
final class ManifestIndexes {
  private static final String REMAP_INDEX = "__lance_frag_reuse";

  private static final String ZONE_MAP = "zonemap";
  private static final String SYSTEM_INDEX_PREFIX = "__lance_";

  /**
   * From this version on, a bitmap or btree holds addresses even in a table with stable row ids.
   */
  private static final int ADDRESS_VERSION = 1;

  /** A btree of version 2 may hold encoded composite keys. */
  private static final int NEWEST_KNOWN_VERSION = 1;

  private final TableVersion table;
  private final Map<Integer, Column> columnsById;
  private final Map<Integer, Integer> rowsById = new HashMap<>();

  private final Risk risk;

  ManifestIndexes(TableVersion table, ManifestSchema schema, List<Fragment> fragments) {
    this.table = table;
    this.columnsById = schema.columnsById();
    fragments.forEach(fragment -> rowsById.put(fragment.id(), fragment.physicalRows()));

    this.risk =
        table.stableRowIds() || fragments.stream().anyMatch(Fragment::rewrittenInPlace)
            ? Risk.MAY_BE_STALE
            : Risk.NONE_SEEN;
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

  /**
   * The segments of the users' indexes.
   *
   * @param listed those that lance-core knows
   * @param recorded all that the manifest has, where its bytes can be read
   */
  List<IndexSegment> describe(List<Index> listed, List<Proto.IndexEntry> recorded) {
    Map<UUID, Proto.IndexEntry> entries = new LinkedHashMap<>();
    recorded.forEach(entry -> entries.put(ManifestFile.uuidOf(entry), entry));
    List<IndexSegment> segments = new ArrayList<>();
    for (Index index : listed) {
      segments.add(describe(index, recordedBytes(entries.remove(index.uuid()))));
    }
    entries.values().forEach(entry -> segments.add(describeUnknown(entry)));
    segments.removeIf(segment -> segment.name().startsWith(SYSTEM_INDEX_PREFIX));
    return segments;
  }

  private IndexSegment describe(Index index, OptionalLong bytes) {
    Optional<Column> column = columnOf(index.fields());
    String type =
        index.indexType() == null ? "unknown" : index.indexType().name().toLowerCase(Locale.ROOT);
    return new IndexSegment(
        index.name(),
        index.uuid(),
        column,
        index.fields(),
        type,
        Set.copyOf(index.fragments().orElse(List.of())),
        index.datasetVersion(),
        index.indexVersion(),
        bytes,
        /* knownToLance= */ true,
        type.equals(ZONE_MAP)
            && column.isPresent()
            && zoneMapRefusal(index, column.get()).isEmpty(),
        column
            .map(
                indexed ->
                    type.equals(ZONE_MAP)
                        ? Outcome.<IndexBinding>declined(
                            zoneMapRefusal(index, indexed)
                                .orElse("a zone map only lets scans skip rows"))
                        : kindOf(type).flatMap(kind -> bind(index, indexed, kind)))
            .orElse(Outcome.declined("it is not on one column")));
  }

  /** Its zones name fragments and offsets, which these features let go out of date. */
  private Optional<String> zoneMapRefusal(Index index, Column column) {
    if (index.indexVersion() > 0 || index.baseId().isPresent()) {
      return Optional.of("this zone map is from a newer Lance, or belongs to another table");
    }
    if (column.path().size() > 1 || !column.type().isOrdered()) {
      return Optional.of("a zone map is read only on a top-level scalar column");
    }
    return risk == Risk.MAY_BE_STALE || table.remap() != null
        ? Optional.of(
            "a zone map is not trusted beside stable row ids, in-place updates or a deferred remap")
        : Optional.empty();
  }

  private IndexSegment describeUnknown(Proto.IndexEntry entry) {

    // The type's URL ends in a name such as InvertedIndexDetails.
    String type = entry.getDetails().getTypeUrl().replaceAll(".*\\.|IndexDetails$", "");
    return new IndexSegment(
        entry.getName(),
        ManifestFile.uuidOf(entry),
        columnOf(entry.getFieldIdsList()),
        entry.getFieldIdsList(),
        type.toLowerCase(Locale.ROOT),
        ManifestFile.coverageOf(entry),
        table.version(),
        entry.getVersion(),
        recordedBytes(entry),
        /* knownToLance= */ false,
        /* prunesScans= */ false,
        Outcome.declined(
            "a newer Lance wrote it, and its version, " + entry.getVersion() + ", is not known"));
  }

  private Optional<Column> columnOf(List<Integer> fieldIds) {
    return fieldIds.size() == 1
        ? Optional.ofNullable(columnsById.get(fieldIds.get(0)))
        : Optional.empty();
  }

  private static OptionalLong recordedBytes(Proto.@Nullable IndexEntry entry) {
    return entry == null
        ? OptionalLong.empty()
        : entry.getFilesList().stream()
            .filter(file -> !file.getName().equals(Receipt.FILE))
            .mapToLong(Proto.IndexEntry.File::getSize)
            .reduce(Long::sum);
  }

  private static Outcome<IndexKind> kindOf(String type) {
    return IndexKind.named(type)
        .map(Outcome::accepted)
        .orElseGet(() -> Outcome.declined("indexes of type " + type + " are not read"));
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
    if (!kind.suits(column.type())) {
      return Outcome.declined("its keys have no order in Spark");
    }

    long rows =
        index.fragments().get().stream().mapToLong(id -> rowsById.getOrDefault(id, 0)).sum();
    return Outcome.accepted(
        new IndexBinding(
            column, index.name(), index.uuid(), kind, rows, rowIdsOf(index, kind), risk));
  }

  /** Version 1 of a label list only adds the rows whose list is NULL. It still holds row ids. */
  private RowIds rowIdsOf(Index index, IndexKind kind) {
    if (table.stableRowIds()
        && (kind == IndexKind.LABEL_LIST || index.indexVersion() < ADDRESS_VERSION)) {
      return RowIds.STABLE;
    }
    return table.remap() == null ? RowIds.ADDRESSES : RowIds.REMAPPED;
  }
}
