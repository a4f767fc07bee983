package io.lanceidx.core.storage;

import io.lanceidx.core.table.Branch;
import io.lanceidx.core.table.HistoryEntry;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.Tag;
import io.lanceidx.core.table.VersionId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Finds and describes a table's versions, tags and branches. */
public interface Versions {
  /** Asks the store. Empty if there is no table. */
  Optional<VersionId> latest(TableLocation table);

  /** Asks the store. Empty if the version was never made, or has been cleaned up. */
  Optional<VersionId> numbered(TableLocation table, long number);

  Snapshot describe(VersionId version);

  /** Its file format, such as {@code 2.1}. */
  String fileFormat(VersionId version);

  /** The index segments that lance-core knows. A commit erases all others. */
  Set<UUID> knownSegments(VersionId version);

  /** Every version that has not been cleaned up, oldest first. */
  List<VersionId> list(VersionId latest);

  /** For some versions of one table, oldest first. It opens them all. */
  List<HistoryEntry> history(List<VersionId> versions);

  List<Tag> tags(VersionId latest);

  List<Branch> branches(VersionId latest);

  /** It may fail without saying so. */
  void createTag(VersionId latest, String name, long version);

  void deleteTag(VersionId latest, String name);
}
