package io.lanceidx.core.lance.commit;

import io.lanceidx.core.format.Proto;
import io.lanceidx.core.lance.arrow.StoredSchema;
import io.lanceidx.core.lance.write.FragmentForms;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.Rewrites;
import io.lanceidx.core.storage.StagedDeletion;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.StagedSegment;
import io.lanceidx.core.value.CarriedMetadata;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.fragment.DeletionFile;
import org.lance.fragment.DeletionFileType;
import org.lance.index.Index;
import org.lance.operation.Append;
import org.lance.operation.CreateIndex;
import org.lance.operation.Delete;
import org.lance.operation.Overwrite;
import org.lance.operation.ReserveFragments;
import org.lance.operation.Restore;
import org.lance.operation.Rewrite;
import org.lance.operation.RewriteGroup;
import org.lance.operation.Update;
import org.lance.operation.UpdateConfig;
import org.lance.operation.UpdateMap;

/** Each {@link Operation} as lance-core has it. */
final class LanceOperations {
  /**
   * No table has a fragment of this id. Two commits that both remove it are in conflict for Lance,
   * which would otherwise move one past the other unasked, though both add the same key.
   */
  private static final long ABSENT_FRAGMENT = Integer.MAX_VALUE;

  private LanceOperations() {}

  static org.lance.operation.Operation of(Operation operation, Dataset read) {
    if (operation instanceof Operation.Append append) {
      return Append.builder().fragments(added(append.rows())).build();
    }
    if (operation instanceof Operation.Update update) {
      return of(update, read);
    }
    if (operation instanceof Operation.ReplaceColumns columns) {
      return of(columns, read);
    }
    if (operation instanceof Operation.Overwrite overwrite) {
      return of(overwrite);
    }
    if (operation instanceof Operation.Restore restore) {
      return Restore.builder().version(restore.version()).build();
    }
    if (operation instanceof Operation.Describe describe) {
      return of(describe);
    }
    if (operation instanceof Operation.ReserveIds ids) {
      return ReserveFragments.builder().numFragments(ids.count()).build();
    }
    if (operation instanceof Operation.Rewrite rewrite) {
      return of(rewrite, read);
    }
    if (operation instanceof Operation.ReplaceSegments segments) {
      return CreateIndex.builder()
          .withNewIndices(segments.added().stream().map(LanceOperations::of).toList())
          .withRemovedIndices(
              read.getIndexes().stream()
                  .filter(old -> segments.removed().contains(old.uuid()))
                  .toList())
          .build();
    }
    return new SchemaProjection(StoredSchema.parse(((Operation.ReplaceSchema) operation).schema()));
  }

  static Overwrite of(Operation.Overwrite overwrite) {
    Overwrite.Builder table =
        Overwrite.builder()
            .fragments(added(overwrite.rows()))
            .schema(StoredSchema.of(overwrite.target()));
    return (overwrite.properties().isEmpty()
            ? table
            : table.configUpsertValues(overwrite.properties()))
        .build();
  }

  private static org.lance.operation.Operation of(Operation.Update update, Dataset read) {
    List<FragmentMetadata> shrunk = new ArrayList<>();
    List<Long> emptied = new ArrayList<>();
    for (StagedDeletion deletion : update.deletions()) {
      StagedDeletion.File file = deletion.file();
      if (file == null) {
        emptied.add((long) deletion.fragment());
        continue;
      }
      FragmentMetadata old = read.getFragment(deletion.fragment()).metadata();
      shrunk.add(
          new FragmentMetadata(
              old.getId(),
              old.getFiles(),
              old.getPhysicalRows(),
              new DeletionFile(
                  file.id(),
                  file.readVersion(),
                  old.getPhysicalRows() - deletion.liveRows(),
                  file.suffix().equals("bin") ? DeletionFileType.BITMAP : DeletionFileType.ARRAY,
                  null),
              old.getRowIdMeta(),
              old.getCreatedAtVersionMeta(),
              old.getLastUpdatedAtVersionMeta()));
    }
    if (update.rows().size() == 0) {
      return Delete.builder()
          .updatedFragments(shrunk)
          .deletedFragmentIds(emptied)
          .predicate("")
          .build();
    }
    emptied.add(ABSENT_FRAGMENT);
    return Update.builder()
        .updatedFragments(shrunk)
        .removedFragmentIds(emptied)
        .newFragments(added(update.rows()))
        .build();
  }

  private static Update of(Operation.ReplaceColumns columns, Dataset read) {
    List<FragmentMetadata> changed = new ArrayList<>();
    for (Proto.FragmentEntry fragment : columns.fragments()) {
      FragmentMetadata old = read.getFragment((int) fragment.getId()).metadata();
      changed.add(
          new FragmentMetadata(
              old.getId(),
              fragment.getFilesList().stream().map(FragmentForms::toLance).toList(),
              old.getPhysicalRows(),
              old.getDeletionFile(),
              old.getRowIdMeta(),
              old.getCreatedAtVersionMeta(),
              old.getRowIdMeta() == null
                  ? null
                  : FragmentForms.allOfVersion(read.version() + 1, old.getPhysicalRows())));
    }
    return Update.builder()
        .updatedFragments(changed)
        .fieldsModified(columns.fieldIds().stream().mapToLong(Integer::longValue).toArray())
        .updateMode(Optional.of(Update.UpdateMode.RewriteColumns))
        .build();
  }

  private static UpdateConfig of(Operation.Describe describe) {
    UpdateConfig.Builder change = UpdateConfig.builder();
    if (!describe.properties().isEmpty()) {
      change.configUpdates(updates(describe.properties()));
    }
    Map<Integer, UpdateMap> fields = new HashMap<>();
    describe
        .comments()
        .forEach(
            (id, comment) -> fields.put(id, updates(Map.of(CarriedMetadata.COMMENT, comment))));
    return change.fieldMetadataUpdates(fields).build();
  }

  private static UpdateMap updates(Map<String, Optional<String>> entries) {
    Map<String, @Nullable String> values = new HashMap<>();
    entries.forEach((key, value) -> values.put(key, value.orElse(null)));
    return UpdateMap.builder().updates(values).build();
  }

  private static Rewrite of(Operation.Rewrite rewrite, Dataset read) {
    AtomicInteger nextId = new AtomicInteger(rewrite.firstId());
    List<RewriteGroup> groups = new ArrayList<>();
    for (Rewrites.Merged merged : rewrite.merges()) {
      groups.add(
          RewriteGroup.builder()
              .oldFragments(
                  merged.merge().ids().stream().map(id -> read.getFragment(id).metadata()).toList())
              .newFragments(
                  FragmentForms.toLance(
                      merged.result(), () -> rewrite.firstId() == 0 ? 0 : nextId.getAndIncrement()))
              .build());
    }
    return Rewrite.builder().groups(groups).build();
  }

  private static Index of(StagedSegment segment) {
    return Index.builder()
        .uuid(segment.id())
        .name(segment.index())
        .fields(segment.fieldIds())
        .fragments(segment.fragments())
        .datasetVersion(segment.builtFrom())
        .indexDetails(segment.details().value())
        .indexVersion(segment.version())
        .createdAt(Instant.now())
        .build();
  }

  private static List<FragmentMetadata> added(StagedFragments rows) {
    return FragmentForms.toLance(rows, () -> 0);
  }
}
