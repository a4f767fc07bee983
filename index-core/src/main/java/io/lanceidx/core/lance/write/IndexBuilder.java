package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.lance.Dataset;
import org.lance.index.Index;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;

/**
 * Has Lance build an index from its stored column.
 *
 * @param olderWriter whether the table has a writer that needs each index in one segment
 */
public record IndexBuilder(String name, Column column, IndexKind kind, boolean olderWriter)
    implements Serializable {
  /** Lance builds a label list, or any index of no rows, only for the whole table. */
  public boolean buildsInParts(List<Fragment> table) {
    return kind != IndexKind.LABEL_LIST && !table.isEmpty() && !olderWriter;
  }

  /**
   * Builds a segment for some fragments, and commits nothing. Each call writes files of its own.
   */
  public StagedSegment buildPart(TableVersion table, List<Integer> fragments) {
    IndexOptions options =
        options(kind == IndexKind.BITMAP ? "{\"shard_id\": 0}" : "{}")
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

  /** The same for all fragments. */
  public StagedSegment buildWhole(TableVersion table) {
    return build(
        table.location(),
        () -> {
          try (IndexDraft draft = IndexDraft.of(table)) {
            draft.run(source -> source.createIndex(options("{}").build()));
            return draft.result().added().get(0);
          }
        });
  }

  private IndexOptions.Builder options(String settings) {
    IndexParams params =
        IndexParams.builder()
            .setScalarIndexParams(
                ScalarIndexParams.create(kind.toString().replace("_", ""), settings))
            .build();
    return IndexOptions.builder(List.of(column.toString()), IndexType.valueOf(kind.name()), params)
        .withIndexName(name)
        .withIndexUUID(UUID.randomUUID().toString())
        .replace(true);
  }

  private <T> T build(TableLocation table, Callable<T> work) {
    try {
      return Datasets.call(failed(table), table, work);
    } catch (LanceIdxException failure) {
      throw inUsersTerms(table, failure);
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
