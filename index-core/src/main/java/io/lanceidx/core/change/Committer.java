package io.lanceidx.core.change;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.storage.Commits;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.stream.LongStream;
import org.slf4j.LoggerFactory;

/**
 * Lands a {@link Change} exactly once, beside other writers. Each attempt is planned anew on the
 * latest version, and after a failure the history is searched for the change's id.
 */
public final class Committer {
  /** Each retry follows another writer's success, so this many can commit at the same moment. */
  private static final int MOST_ATTEMPTS = 100;

  /** Lance rejected an attempt, and another writer's version has appeared since it was planned. */
  private static final class LostRace extends LanceIdxException {
    private static final long serialVersionUID = 1L;

    LostRace(LanceIdxException rejection) {
      super(String.valueOf(rejection.getMessage()));
    }
  }

  private final Engine engine;
  private final Change change;
  private final TableLocation table;
  private final UUID id = UUID.randomUUID();

  /** Whether a version may name the change's files. */
  private boolean mayHaveLanded;

  private Committer(Engine engine, Change change) {
    this.engine = engine;
    this.change = change;
    this.table = change.table().requireUnmanaged();
  }

  /** Returns the version that it made, or the latest if there was nothing to do. */
  public static long commit(Engine engine, Change change) {
    Committer committer = new Committer(engine, change);
    try {
      return Retries.on(LostRace.class, MOST_ATTEMPTS, committer::attempt);
    } finally {
      if (!committer.mayHaveLanded) {
        change.discard();
      }
    }
  }

  private long attempt() {
    Optional<Head> latest = Head.latest(engine, table);
    Operation operation = latest.map(change::planOn).orElseGet(change::planOnNothing);
    long planned = numberOf(latest);
    if (operation instanceof Operation.None) {
      return planned;
    }
    Optional<ManifestFile> before =
        latest.filter(any -> TableFiles.of(table).isPresent()).map(Head::manifest);
    long version = land(latest, operation);
    new DroppedTable(engine, table).takeBack(version);
    if (version > planned + 1) {
      before
          .flatMap(
              manifest ->
                  landedManifest(engine, table, version)
                      .flatMap(landed -> change.correctionOf(manifest, landed)))
          .flatMap(correction -> correction.failure().apply(commit(engine, correction.change())))
          .ifPresent(
              failure -> {
                throw failure;
              });
    }
    return version;
  }

  private long land(Optional<Head> latest, Operation operation) {
    Commits commits = engine.storage().commits();
    mayHaveLanded = true;
    try {
      return latest.isPresent()
          ? commits.commit(latest.get().id(), operation, id, change.notes())
          : commits.commitFirst(table, operation, id, change.notes());
    } catch (Commits.Rejected | Commits.StoreFailed failure) {
      Optional<Head> now;
      try {
        now = Head.latest(engine, table);
        OptionalLong landed = madeAfter(numberOf(latest), now);
        if (landed.isPresent()) {
          return landed.getAsLong();
        }
      } catch (FailedReadException | LanceIdxException unsure) {
        throw new LanceIdxException(
            "%s. It may have landed all the same, since the table can't be read just now. Look at its history before you try again."
                .formatted(failure.getMessage()),
            unsure);
      }
      mayHaveLanded = failure instanceof Commits.StoreFailed;
      throw !mayHaveLanded && numberOf(now) > numberOf(latest) ? new LostRace(failure) : failure;
    }
  }

  /**
   * The version after the given one that has this change's id. It throws if a manifest can't be
   * found, as that could be ours.
   */
  private OptionalLong madeAfter(long version, Optional<Head> latest) {
    if (numberOf(latest) <= version || TableFiles.of(table).isEmpty()) {
      return OptionalLong.empty();
    }
    ManifestHistory history = latest.orElseThrow().history();
    return LongStream.iterate(numberOf(latest), later -> later > version, later -> later - 1)
        .mapToObj(history::existing)
        .filter(manifest -> manifest.wasMadeBy(id.toString()))
        .mapToLong(ManifestFile::version)
        .findFirst();
  }

  private static long numberOf(Optional<Head> version) {
    return version.map(head -> head.id().number()).orElse(0L);
  }

  /**
   * The version that a commit has made. Empty if it can't be read: to fail then would invite a
   * second commit.
   */
  static Optional<ManifestFile> landedManifest(Engine engine, TableLocation table, long version) {
    try {
      return Optional.of(
          new Head(engine, engine.snapshots().find(table, new VersionSelector.Numbered(version)))
              .manifest());
    } catch (LanceIdxException unreadable) {
      LoggerFactory.getLogger(Committer.class)
          .warn("Version {} of {} could not be checked.", version, table, unreadable);
      return Optional.empty();
    }
  }
}
