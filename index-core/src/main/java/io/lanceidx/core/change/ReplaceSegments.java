package io.lanceidx.core.change;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.StagedSegment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Adds and removes segments of any number of indexes. It is overtaken if the indexed values, or one
 * of these indexes, have changed since {@code base}.
 */
public record ReplaceSegments(
    TableVersion base, List<StagedSegment> added, List<IndexSegment> removed) implements Change {
  /** Lance has moved the commit past a rewrite. The segments stay, but cover nothing. */
  private record Uncover(TableLocation table, List<StagedSegment> segments) implements Change {
    @Override
    public Operation planOn(Head latest) {
      Set<UUID> present =
          latest.requireSafe().indexes().stream()
              .map(ManifestFile::uuidOf)
              .collect(Collectors.toSet());
      return new Operation.ReplaceSegments(
          segments.stream().map(StagedSegment::id).collect(Collectors.toSet()),
          segments.stream()
              .filter(segment -> present.contains(segment.id()))
              .map(StagedSegment::coveringNothing)
              .toList());
    }
  }

  /** Throws, before any work is done, if the commit would be refused. */
  public static void requirePossible(Engine engine, TableVersion base, List<IndexSegment> removed) {
    Head.at(engine, base).requireSafe(namesOf(removed));
  }

  @Override
  public TableLocation table() {
    return base.location();
  }

  @Override
  public Operation planOn(Head latest) {
    if (added.isEmpty() && removed.isEmpty()) {
      return new Operation.None();
    }
    ManifestFile read = latest.earlier(base).manifest();
    ManifestFile now = latest.requireSafe(namesOf(removed));
    if (!segmentsIn(now).equals(segmentsIn(read)) || !keepsValues(read, now)) {
      throw overtaken();
    }
    added.forEach(segment -> segment.requireWhole(table()));
    return new Operation.ReplaceSegments(
        removed.stream().map(IndexSegment::uuid).collect(Collectors.toSet()), added);
  }

  @Override
  public Optional<Correction> correctionOf(ManifestFile planned, ManifestFile landed) {
    return Optional.of(
            new Correction(new Uncover(table(), added), version -> Optional.of(overtaken())))
        .filter(any -> !keepsValues(planned, landed));
  }

  @Override
  public void discard() {
    added.forEach(segment -> segment.discard(table()));
  }

  private OvertakenException overtaken() {
    return new OvertakenException(
        table(),
        "other writers changed its rows during each build of an index. Try again when they pause");
  }

  private boolean keepsValues(ManifestFile read, ManifestFile later) {
    return added.stream()
        .allMatch(
            segment ->
                segment.fieldIds().stream()
                    .allMatch(field -> read.keepsValuesIn(later, field, segment.fragments())));
  }

  /** Those of the indexes that this commit changes. */
  private Set<UUID> segmentsIn(ManifestFile manifest) {
    Set<String> names =
        Stream.concat(added.stream().map(StagedSegment::index), namesOf(removed).stream())
            .collect(Collectors.toSet());
    return manifest.indexes().stream()
        .filter(entry -> names.contains(entry.getName()))
        .map(ManifestFile::uuidOf)
        .collect(Collectors.toSet());
  }

  private static Set<String> namesOf(List<IndexSegment> segments) {
    return segments.stream().map(IndexSegment::name).collect(Collectors.toSet());
  }
}
