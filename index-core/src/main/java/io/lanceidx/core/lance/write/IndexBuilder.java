package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.TableLocation;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
    try (Dataset source = Datasets.openLatest(table)) {
      ManifestFile read = CommitGuard.requireSafe(table, source, name::equals);
      // Given fragments, Lance builds and leaves the commit to us. It takes none for a label list.
      boolean staged = kind != IndexKind.LABEL_LIST && !read.fragments().isEmpty();
      Index index = build(source, staged ? List.copyOf(read.fragments().keySet()) : List.of());
      Set<Integer> fieldIds = read.idsWithin(index.fields().get(0));
      long version = source.version(); // A commit by Lance has moved it on.
      if (staged) {
        version =
            new Committer(table)
                .commit(
                    latest -> {
                      requireSameData(read, CommitGuard.manifestOf(table, latest), fieldIds);
                      return IndexChanges.replacing(table, latest, name, List.of(index));
                    });
      }
      if (version > read.version() + 1) {
        requireSameData(read, CommitGuard.historyOf(table, source).existing(version), fieldIds);
      }
    }
  }

  private static void requireSameData(
      ManifestFile read, ManifestFile later, Set<Integer> fieldIds) {
    for (int fragment : read.fragments().keySet()) {
      if (!read.filesHolding(fragment, fieldIds).equals(later.filesHolding(fragment, fieldIds))) {
        throw new Overtaken();
      }
    }
    if (later.fields().stream().filter(field -> fieldIds.contains(field.getId())).count()
        < fieldIds.size()) {
      throw new Overtaken();
    }
  }

  private Index build(Dataset source, List<Integer> fragments) {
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
                + ": its values are too long for Lance to sort in the 100 MB that it allows itself, which is enough for values of about 1 KB. Index a hash or a prefix of the column instead. Or set the environment variable LANCE_MEM_POOL_SIZE, in bytes, to 100,000 times the longest value: with spark.executorEnv.LANCE_MEM_POOL_SIZE on a cluster, or before starting a local Spark.")
        : failure;
  }

  private String failed() {
    return "Can't build index '%s' on column %s of Lance table %s".formatted(name, column, table);
  }
}
