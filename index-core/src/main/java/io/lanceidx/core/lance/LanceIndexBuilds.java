package io.lanceidx.core.lance;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.lance.arrow.StoredForms;
import io.lanceidx.core.lance.runtime.Datasets;
import io.lanceidx.core.storage.IndexBuilds;
import io.lanceidx.core.storage.StagedSegment;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.Value;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.lance.Dataset;
import org.lance.index.Index;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.OptimizeOptions;
import org.lance.index.scalar.ScalarIndexParams;

/** Lance's index builders. */
final class LanceIndexBuilds implements IndexBuilds {
  @Override
  public Optional<String> whyUnindexable(TableVersion table, Column column) {
    return Datasets.use(
        table.id(),
        "read the columns of",
        dataset -> StoredForms.unindexable(dataset.getSchema(), column));
  }

  @Override
  public StagedSegment buildPart(TableVersion table, Spec index, List<Integer> fragments) {
    IndexOptions options =
        options(index, index.kind() == IndexKind.BITMAP ? "{\"shard_id\": 0}" : "{}")
            .withFragmentIds(fragments)
            .build();
    try (Dataset source = Datasets.open(table.id())) {
      return build(
          table.location(),
          index,
          () -> {
            Index built = source.createIndex(options);
            source.mergeIndexMetadata(
                built.uuid().toString(), options.getIndexType(), Optional.empty());
            return new StagedSegment(
                built.uuid(),
                built.name(),
                List.copyOf(built.fields()),
                List.copyOf(built.fragments().orElseThrow()),
                built.datasetVersion(),
                new Value.Bytes(built.indexDetails().orElseThrow()),
                built.indexVersion());
          });
    }
  }

  @Override
  public void buildWhole(TableLocation table, Value.Bytes manifest, Spec index) {
    try (Dataset source = Datasets.openAs(table, manifest.value())) {
      build(table, index, () -> source.createIndex(options(index, "{}").build()));
    }
  }

  @Override
  public void extend(TableLocation table, Value.Bytes manifest, String index) {
    OptimizeOptions options = OptimizeOptions.builder().indexNames(List.of(index)).build();
    try (Dataset source = Datasets.openAs(table, manifest.value())) {
      Failures.call(
          "Can't extend index '%s' of Lance table %s".formatted(index, table),
          table,
          Executors.callable(() -> source.optimizeIndices(options)));
    }
  }

  private static IndexOptions.Builder options(Spec index, String settings) {
    IndexParams params =
        IndexParams.builder()
            .setScalarIndexParams(
                ScalarIndexParams.create(index.kind().toString().replace("_", ""), settings))
            .build();
    return IndexOptions.builder(
            List.of(index.column().toString()), IndexType.valueOf(index.kind().name()), params)
        .withIndexName(index.name())
        .withIndexUUID(UUID.randomUUID().toString())
        .replace(true);
  }

  private static <T> T build(TableLocation table, Spec index, Callable<T> work) {
    String failed =
        "Can't build index '%s' on column %s of Lance table %s"
            .formatted(index.name(), index.column(), table);
    try {
      return Failures.call(failed, table, work);
    } catch (LanceIdxException failure) {
      // Lance's own advice names settings of a library inside it, which nobody can reach.
      throw String.valueOf(failure.getMessage()).contains("Resources exhausted")
          ? new LanceIdxException(
              failed
                  + ": its values are too long for Lance to sort in the memory that it allows itself, which is enough for values of about 2 KB. Index a hash or a prefix of the column instead. Or set the environment variable LANCE_MEM_POOL_SIZE, in bytes, to 100,000 times the length of the longest value: with spark.executorEnv.LANCE_MEM_POOL_SIZE on a cluster, or before starting a local Spark.")
          : failure;
    }
  }
}
