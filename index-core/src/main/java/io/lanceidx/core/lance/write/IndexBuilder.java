package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.TableLocation;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.lance.Dataset;
import org.lance.index.Index;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;

/**
 * Builds one index and commits it, and starts over if another writer has meanwhile rewritten or
 * compacted the rows that it read. Lance would commit an index of old values after such a rewrite.
 */
record IndexBuilder(TableLocation table, String name, Column column, IndexKind kind) {
  /** The rows have changed under the build. */
  private static final class Overtaken extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  void run() {
    for (int attempt = 1; attempt <= IndexChanges.MOST_BUILDS; attempt++) {
      try {
        buildAndCommit();
        return;
      } catch (Overtaken overtaken) {
        Committer.pause(attempt);
      }
    }
    throw new LanceIdxException(
        "%s: other writers changed its rows during each of %d builds. Try again when they pause."
            .formatted(failed(), IndexChanges.MOST_BUILDS));
  }

  private void buildAndCommit() {
    UUID id = UUID.randomUUID();
    try (Dataset source = Datasets.openLatest(table)) {
      ManifestFile read = CommitGuard.requireSafe(table, source, name::equals);
      // Given fragments, Lance builds and leaves the commit to us. It takes none for a label list.
      if (kind == IndexKind.LABEL_LIST || read.fragments().isEmpty()) {
        buildWithLancesCommit(source, id);
      } else {
        Index index = build(source, id, List.copyOf(read.fragments().keySet()));
        new Committer(table)
            .commit(
                latest -> {
                  if (!hasSameData(read, CommitGuard.manifestOf(table, latest), index.fields())) {
                    throw new Overtaken();
                  }
                  return IndexChanges.replacing(table, latest, name, List.of(index));
                });
      }
      takeBackIfLate(read, id);
    }
  }

  /** If the store's reply is lost, Lance takes its own commit for a rival's. */
  private void buildWithLancesCommit(Dataset source, UUID id) {
    try {
      build(source, id, List.of());
    } catch (Overtaken | LanceIdxException failure) {
      try (Dataset latest = Datasets.openLatest(table)) {
        if (entryOf(id, CommitGuard.manifestOf(table, latest)).isEmpty()) {
          throw failure;
        }
      }
    }
  }

  /** Lance moves a commit past any that it finds, so the version that it landed in is checked. */
  private void takeBackIfLate(ManifestFile read, UUID id) {
    try (Dataset latest = Datasets.openLatest(table)) {
      ManifestHistory history = CommitGuard.historyOf(table, latest);
      for (long version = read.version() + 1; version <= latest.version(); version++) {
        ManifestFile landed = history.at(version).orElse(read);
        Proto.IndexEntry entry = entryOf(id, landed).orElse(null);
        if (entry != null) {
          if (hasSameData(read, landed, entry.getFieldIdsList())) {
            return;
          }
          IndexChanges.drop(table, name);
          throw new Overtaken();
        }
      }
    }
  }

  private static Optional<Proto.IndexEntry> entryOf(UUID id, ManifestFile manifest) {
    return manifest.indexes().stream()
        .filter(index -> ManifestFile.uuidOf(index).equals(id))
        .findAny();
  }

  /** Whether the later version still has the indexed field, in the files that the build read. */
  private static boolean hasSameData(ManifestFile read, ManifestFile later, List<Integer> indexed) {
    Set<Integer> ids = read.idsWithin(indexed.get(0));
    return later.fields().stream().filter(field -> ids.contains(field.getId())).count()
            == ids.size()
        && read.fragments().keySet().stream()
            .allMatch(id -> read.filesHolding(id, ids).equals(later.filesHolding(id, ids)));
  }

  private Index build(Dataset source, UUID id, List<Integer> fragments) {
    IndexType type = IndexType.valueOf(kind.name());
    String settings = kind == IndexKind.BITMAP && !fragments.isEmpty() ? "{\"shard_id\": 0}" : "{}";
    IndexParams params =
        IndexParams.builder()
            .setScalarIndexParams(
                ScalarIndexParams.create(kind.toString().replace("_", ""), settings))
            .build();
    IndexOptions.Builder options =
        IndexOptions.builder(List.of(column.toString()), type, params)
            .withIndexName(name)
            .withIndexUUID(id.toString())
            .replace(true);
    try {
      return Datasets.call(
          failed(),
          table,
          () -> {
            if (fragments.isEmpty()) {
              return source.createIndex(options.build());
            }
            Index index = source.createIndex(options.withFragmentIds(fragments).build());
            source.mergeIndexMetadata(index.uuid().toString(), type, Optional.empty());
            return index;
          });
    } catch (LanceIdxException failure) {
      throw Committer.isLostRace(failure) ? new Overtaken() : inUsersTerms(failure);
    }
  }

  /** Lance's own advice names settings of a library inside it, which nobody can reach. */
  private LanceIdxException inUsersTerms(LanceIdxException failure) {
    return String.valueOf(failure.getMessage()).contains("Resources exhausted")
        ? new LanceIdxException(
            failed()
                + ": its values are too long for Lance to sort in the memory that it allows itself, which is enough for values of about 2 KB. Index a hash or a prefix of the column instead. Or set the environment variable LANCE_MEM_POOL_SIZE, in bytes, to 100,000 times the length of the longest value: with spark.executorEnv.LANCE_MEM_POOL_SIZE on a cluster, or before starting a local Spark.")
        : failure;
  }

  private String failed() {
    return "Can't build index '%s' on column %s of Lance table %s".formatted(name, column, table);
  }
}
