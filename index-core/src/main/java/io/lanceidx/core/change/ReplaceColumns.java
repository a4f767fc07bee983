package io.lanceidx.core.change;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.StagedColumns;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A backfill: gives every fragment of {@code base} a new data file for some columns. The other
 * files stay, and so do the indexes on other columns. It lands beside appends and deletes. It fails
 * if a row has since been moved or changed, since that row would miss its new value.
 */
public record ReplaceColumns(TableVersion base, List<String> columns, List<StagedColumns> files)
    implements Change {
  /** The operations that leave each remaining row where it is, with its values. */
  private static final Set<String> KEEP_ROWS =
      Set.of("append", "delete", "index", "drop_index", "reserve_ids", "set_properties");

  /**
   * The types of index that no tested Lance still searches once they cover nothing. An older one
   * would find the old words in a full-text index.
   */
  private static final Pattern GIVE_UP_FRAGMENTS =
      Pattern.compile("bitmap|btree|label_list|vector|ivf_.*");

  /** Why the columns can't get new files, if they can't. */
  public static Optional<String> whyNot(Snapshot snapshot, List<String> columns) {
    return snapshot.segments().stream()
        .filter(
            segment ->
                !GIVE_UP_FRAGMENTS.matcher(segment.type()).matches()
                    && segment.column().map(column -> columns.contains(column.root())).orElse(true))
        .findFirst()
        .map(
            segment ->
                "some versions of Lance would still find the old values in index '%s'. Drop it, update the rows, and build it again"
                    .formatted(segment.name()));
  }

  @Override
  public TableLocation table() {
    return base.location();
  }

  @Override
  public Operation planOn(Head latest) {
    Head written = latest.earlier(base);
    List<Integer> wanted =
        written.snapshot().fragments().stream()
            .filter(fragment -> fragment.liveRows() > 0)
            .map(Fragment::id)
            .sorted()
            .toList();
    if (!files.stream().map(StagedColumns::fragment).sorted().toList().equals(wanted)) {
      throw latest.refusal("some of its rows got no new values. Nothing was changed");
    }
    ManifestFile read = written.manifest();
    ManifestFile now = latest.manifest();
    boolean untouched =
        wanted.stream()
            .allMatch(id -> Objects.equals(read.fragments().get(id), now.fragments().get(id)));
    if (!latest.takesFilesFor(base)
        || !(untouched || KEEP_ROWS.containsAll(latest.operationsSince(base)))) {
      throw UpdateRows.conflict(table());
    }
    whyNot(latest.snapshot(), columns)
        .ifPresent(
            reason -> {
              throw latest.refusal(reason);
            });
    staged().requireWhole(table());
    Set<Integer> fieldIds = now.idsWithin(columns);
    List<Proto.FragmentEntry> changed =
        files.stream()
            .flatMap(
                file ->
                    Stream.ofNullable(now.fragments().get(file.fragment()))
                        .map(entry -> file.onto(entry, fieldIds)))
            .toList();
    return changed.isEmpty()
        ? new Operation.None()
        : new Operation.ReplaceColumns(changed, fieldIds);
  }

  @Override
  public void discard() {
    staged().discard(table());
  }

  private StagedFragments staged() {
    return StagedFragments.concat(files.stream().map(StagedColumns::file).toList());
  }
}
