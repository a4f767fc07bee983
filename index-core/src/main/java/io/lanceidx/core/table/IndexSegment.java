package io.lanceidx.core.table;

import io.lanceidx.core.Outcome;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;

/**
 * One part of an index. An index can have several, on different fragments.
 *
 * @param column empty if it is on several columns, or on none that can be named
 * @param fieldIds Lance's ids of its columns
 * @param type Lance's name for its kind, in lower case
 * @param fragments the ids that it covers, some of which may be gone
 * @param builtFrom the table version that its builder read
 * @param version of its files' layout. A Lance erases an index whose version it does not know.
 * @param recordedBytes the size of its files, where the manifest has it
 * @param knownToLance false if a newer Lance wrote it, so that lance-core would erase it
 * @param prunesScans whether it is a zone map that can be trusted, as far as the manifest shows
 * @param binding how to read it, or why it can't be
 */
public record IndexSegment(
    String name,
    UUID uuid,
    Optional<Column> column,
    List<Integer> fieldIds,
    String type,
    Set<Integer> fragments,
    long builtFrom,
    int version,
    OptionalLong recordedBytes,
    boolean knownToLance,
    boolean prunesScans,
    Outcome<IndexBinding> binding) {
  public IndexSegment {
    fieldIds = List.copyOf(fieldIds);
    fragments = Set.copyOf(fragments);
  }

  /** The folder of its files, under the table's root. */
  public static String folderOf(UUID segment) {
    return "_indices/" + segment;
  }

  /** Whether queries can use it. */
  public boolean isRead() {
    return prunesScans || binding.refusal().isEmpty();
  }

  public boolean covers(Fragment fragment) {
    return fragments.contains(fragment.id());
  }
}
