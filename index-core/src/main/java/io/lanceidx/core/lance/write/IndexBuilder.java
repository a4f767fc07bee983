package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;
import org.lance.Dataset;
import org.lance.index.Index;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;

/** Has Lance build an index from its stored column. */
public record IndexBuilder(String name, Column column, IndexKind kind) implements Serializable {
  /**
   * Lance builds a label list, or any index of no rows, only for the whole table, and commits it
   * itself.
   */
  public boolean buildsSegments(Snapshot table) {
    return kind != IndexKind.LABEL_LIST && !table.fragments().isEmpty();
  }

  /**
   * Builds a segment for some fragments, and commits nothing. Each call writes files of its own.
   *
   * @param sound the segments that the index keeps beside it
   */
  public StagedSegment buildSegment(
      TableVersion table, List<Integer> fragments, Collection<UUID> sound) {

    IndexOptions options =
        options(SegmentIds.beside(sound), kind == IndexKind.BITMAP ? "{\"shard_id\": 0}" : "{}")
            .withFragmentIds(fragments)
            .build();
    try (Dataset source = Datasets.open(table)) {
      return build(
          table.location(),
          () -> {
            Index segment = source.createIndex(options);
            source.mergeIndexMetadata(
                segment.uuid().toString(), options.getIndexType(), Optional.empty());
            return StagedSegment.of(segment);
          });
    }
  }

  /**
   * Builds and commits the whole index, in place of any of its name. Doing it twice does no harm.
   */
  public void buildWhole(TableLocation table) {
    OvertakenException.startingOver(
        failed(table),
        () -> {
          UUID id = SegmentIds.beside(List.of());
          try (Dataset source = Datasets.openLatest(table)) {
            ManifestFile read = CommitGuard.requireSafe(table, source, name::equals);
            try {
              build(table, () -> source.createIndex(options(id, "{}").build()));
            } catch (OvertakenException | LanceIdxException failure) {
              // If the store's reply is lost, Lance takes its own commit for a rival's.
              if (firstHolding(id, table, read).isEmpty()) {
                throw failure;
              }
            }
            takeBackIfLate(id, table, read);
            return id;
          }
        });
  }

  /**
   * Lance moves a commit past any that it finds, and so would land an index of old values after a
   * rewrite.
   */
  private void takeBackIfLate(UUID id, TableLocation table, ManifestFile read) {
    ManifestFile landed = firstHolding(id, table, read).orElse(read);
    if (entryOf(id, landed)
        .filter(
            entry -> !read.keepsValuesIn(landed, entry.getFieldIds(0), read.fragments().keySet()))
        .isPresent()) {
      IndexChanges.drop(table, name);
      throw new OvertakenException();
    }
  }

  private static Optional<ManifestFile> firstHolding(
      UUID id, TableLocation table, ManifestFile read) {
    try (Dataset latest = Datasets.openLatest(table)) {
      ManifestHistory history = CommitGuard.historyOf(table, latest);
      return LongStream.rangeClosed(read.version() + 1, latest.version())
          .mapToObj(history::at)
          .flatMap(Optional::stream)
          .filter(manifest -> entryOf(id, manifest).isPresent())
          .findFirst();
    }
  }

  private static Optional<Proto.IndexEntry> entryOf(UUID id, ManifestFile manifest) {
    return manifest.indexes().stream()
        .filter(index -> ManifestFile.uuidOf(index).equals(id))
        .findAny();
  }

  private IndexOptions.Builder options(UUID id, String settings) {
    IndexParams params =
        IndexParams.builder()
            .setScalarIndexParams(
                ScalarIndexParams.create(kind.toString().replace("_", ""), settings))
            .build();
    return IndexOptions.builder(List.of(column.toString()), IndexType.valueOf(kind.name()), params)
        .withIndexName(name)
        .withIndexUUID(id.toString())
        .replace(true);
  }

  private <T> T build(TableLocation table, Callable<T> work) {
    try {
      return Datasets.call(failed(table), table, work);
    } catch (LanceIdxException failure) {
      throw Committer.isLostRace(failure) ? new OvertakenException() : inUsersTerms(table, failure);
    }
  }

  /** Lance's own advice names settings of a library inside it, which nobody can reach. */
  private LanceIdxException inUsersTerms(TableLocation table, LanceIdxException failure) {
    return String.valueOf(failure.getMessage()).contains("Resources exhausted")
        ? new LanceIdxException(
            failed(table)
                + ": its values are too long for Lance to sort in the memory that it allows itself, which is enough for values of about 2 KB. Index a hash or a prefix of the column instead. Or set the environment variable LANCE_MEM_POOL_SIZE, in bytes, to 100,000 times the length of the longest value: with spark.executorEnv.LANCE_MEM_POOL_SIZE on a cluster, or before starting a local Spark.")
        : failure;
  }

  private String failed(TableLocation table) {
    return "Can't build index '%s' on column %s of Lance table %s".formatted(name, column, table);
  }
}
