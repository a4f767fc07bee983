package io.lanceidx.core.lance.rewrite;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.io.UnsupportedFileException;
import io.lanceidx.core.lance.arrow.StoredForms;
import io.lanceidx.core.lance.arrow.StoredSchema;
import io.lanceidx.core.lance.runtime.Datasets;
import io.lanceidx.core.lance.write.ColumnDigest;
import io.lanceidx.core.lance.write.FragmentForms;
import io.lanceidx.core.lance.write.FragmentWriter;
import io.lanceidx.core.storage.CheckedVersion;
import io.lanceidx.core.storage.FragmentMerge;
import io.lanceidx.core.storage.Rewrites;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.compaction.CompactionMode;
import org.lance.compaction.CompactionOptions;
import org.lance.compaction.CompactionTask;
import org.lance.compaction.TaskData;

/**
 * One task of a compaction. It writes the live rows of some fragments anew, reads the new files
 * back as the table would, and compares every column with the old rows. It commits nothing.
 */
final class FragmentRewrite {
  private final TableVersion table;
  private final ManifestFile manifest;
  private final Dataset dataset;
  private final WriteTarget target;
  private final Runnable checkCancelled;
  private final Rewrites.Result result = new Rewrites.Result(new ArrayList<>(), new ArrayList<>());

  FragmentRewrite(CheckedVersion version, Dataset dataset, Runnable checkCancelled)
      throws Exception {
    this.table = version.table();
    this.manifest = version.manifest();
    this.dataset = dataset;
    this.target = StoredSchema.extending(version, dataset);
    this.checkCancelled = checkCancelled;
  }

  Rewrites.Result run(FragmentMerge merge) throws Exception {
    for (List<Fragment> left = merge.sources(); !left.isEmpty(); ) {
      int count = sharingDictionaries(left);
      FragmentMerge part =
          new FragmentMerge(
              List.copyOf(left.subList(0, Math.max(1, count))), merge.mostRows(), merge.dirty());
      if (count < left.size()) {
        leaveAlone(
            "their dictionaries together have more values than the column's codes can number");
      }
      if (count > 0 && part.isWorthDoing()) {
        try {
          rewrite(part);
        } catch (UnsupportedFileException beyondUs) {
          leaveAlone(requireNonNull(beyondUs.getMessage()));
        }
      }
      left = left.subList(part.sources().size(), left.size());
    }
    return result;
  }

  private void leaveAlone(String reason) {
    result.leftAlone().add("some fragments stay as they are, since " + reason);
  }

  /** How many of the first fragments can share one set of dictionaries. */
  private int sharingDictionaries(List<Fragment> fragments) throws Exception {
    try (SharedDictionaries dictionaries = new SharedDictionaries(StoredSchema.of(target))) {
      int count = 0;
      while (count < fragments.size()
          && !dictionaries.areLarge()
          && dictionaries.add(dataset, fragments.get(count).id())) {
        count++;
      }
      return count;
    }
  }

  private void rewrite(FragmentMerge merge) throws Exception {
    for (int fragment : merge.ids()) {
      new WholeRows(dataset, target, table.bytesPerRow()).requireCopyable(fragment);
    }
    List<ColumnDigest> expected = newDigests();
    RowLineage lineage = table.stableRowIds() ? new RowLineage(dataset, merge.ids()) : null;
    StagedFragments staged;
    if (StoredForms.uncopyable(StoredSchema.of(target)).isEmpty()) {
      staged = copy(merge, target, expected);
      staged = lineage == null ? staged : lineage.onto(staged);
    } else {

      read(dataset, target, merge.ids(), digesting(expected));
      staged = rewriteInLance(merge);
      staged.requireWhole(table.location());
    }
    List<String> changed = differences(staged, expected, lineage);
    if (changed.isEmpty()) {
      result.merged().add(new Rewrites.Merged(merge, staged));
    } else {
      staged.discard(table.location());
      leaveAlone(
          "the columns %s did not read as before once they were rewritten".formatted(changed));
    }
  }

  /**
   * Lance's own rewrite has the faults that {@link FragmentWriter} guards against, and more. Fills
   * in the digests.
   */
  private StagedFragments copy(FragmentMerge merge, WriteTarget into, List<ColumnDigest> digests)
      throws Exception {
    StagedFragments staged;
    try (SharedDictionaries dictionaries = new SharedDictionaries(StoredSchema.of(into))) {
      for (int fragment : merge.ids()) {
        dictionaries.add(dataset, fragment);
      }
      try (FragmentWriter writer =
          new FragmentWriter(into, dictionaries.provider(), merge.mostRows())) {
        read(
            dataset,
            into,
            merge.ids(),
            (batch, own) -> {
              digesting(digests).visit(batch, own);
              dictionaries.recode(batch, own);
              writer.write(batch);
            });
        staged = writer.finish();
      }
    }
    if (staged.spoiledColumns().isEmpty()) {
      return staged;
    }
    staged.discard(table.location());
    return copy(merge, into.withNextLayouts(staged.spoiledColumns()), newDigests());
  }

  /** The table's settings could otherwise ask for a copy of the pages, which mixes up columns. */
  private StagedFragments rewriteInLance(FragmentMerge merge) {
    CompactionOptions options =
        CompactionOptions.builder()
            .withTargetRowsPerFragment(merge.mostRows())
            .withCompactionMode(CompactionMode.REENCODE)
            .build();
    List<FragmentMetadata> sources =
        merge.ids().stream().map(id -> dataset.getFragment(id).metadata()).toList();
    return FragmentForms.of(
        new CompactionTask(new TaskData(sources), dataset.version(), options)
            .execute(dataset)
            .getNewFragments());
  }

  /** The names of the columns that differ in the new fragments. */
  private List<String> differences(
      StagedFragments staged, List<ColumnDigest> expected, @Nullable RowLineage lineage)
      throws Exception {
    try (Dataset preview =
        Datasets.openAs(table.location(), FragmentForms.previewIn(manifest, staged))) {
      List<Integer> fragments = IntStream.range(0, staged.size()).boxed().toList();
      List<ColumnDigest> found = newDigests();
      read(preview, target, fragments, digesting(found));
      return Stream.concat(
              IntStream.range(0, found.size())
                  .filter(column -> !found.get(column).matches(expected.get(column)))
                  .mapToObj(column -> table.schema().fields().get(column).name()),
              lineage == null || lineage.matches(new RowLineage(preview, fragments))
                  ? Stream.empty()
                  : Stream.of(Column.ROW_ID.root()))
          .toList();
    }
  }

  private void read(
      Dataset source, WriteTarget as, List<Integer> fragments, WholeRows.Visitor visitor)
      throws Exception {
    WholeRows rows = new WholeRows(source, as, table.bytesPerRow());
    for (int fragment : fragments) {
      rows.read(
          fragment,
          (batch, dictionaries) -> {
            checkCancelled.run();
            visitor.visit(batch, dictionaries);
          });
    }
  }

  private List<ColumnDigest> newDigests() {
    return Stream.generate(ColumnDigest::new).limit(table.schema().fields().size()).toList();
  }

  private static WholeRows.Visitor digesting(List<ColumnDigest> digests) {
    return (batch, dictionaries) ->
        IntStream.range(0, digests.size())
            .forEach(column -> digests.get(column).add(batch.getVector(column), dictionaries));
  }
}
