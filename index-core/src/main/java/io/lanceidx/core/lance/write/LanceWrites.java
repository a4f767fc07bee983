package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.arrow.StoredForms;
import io.lanceidx.core.lance.arrow.StoredSchema;
import io.lanceidx.core.lance.encode.ColumnRefusal;
import io.lanceidx.core.lance.encode.NewSchema;
import io.lanceidx.core.lance.runtime.Datasets;
import io.lanceidx.core.storage.CheckedVersion;
import io.lanceidx.core.storage.FileFormat;
import io.lanceidx.core.storage.GivenColumns;
import io.lanceidx.core.storage.RowWriter;
import io.lanceidx.core.storage.StagedDeletion;
import io.lanceidx.core.storage.StagedFragment;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.storage.Writes;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionId;
import io.lanceidx.core.value.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.FragmentMetadata;
import org.lance.fragment.DeletionFile;
import org.lance.fragment.DeletionFileType;
import org.roaringbitmap.RoaringBitmap;

/** lance-core's writers of data files and deletion files. */
public final class LanceWrites implements Writes {
  /**
   * Unless the fields get ids here, a commit takes those of the replaced table's columns, and the
   * new columns are read from each other's data.
   */
  @Override
  public WriteTarget newTable(
      TableLocation table,
      GivenColumns columns,
      Optional<FileFormat> wanted,
      List<List<String>> primaryKey) {
    return ColumnRefusal.naming(
        table,
        () -> {
          FileFormat format = wanted.orElseGet(() -> NewSchema.formatFor(columns.type()));
          Schema schema = NewSchema.of(columns, format, primaryKey);
          return new WriteTarget(
              table,
              new Schema(
                      StoredSchema.numbered(schema.getFields(), new AtomicInteger()),
                      schema.getCustomMetadata())
                  .toJson(),
              format,
              Map.of());
        });
  }

  @Override
  public WriteTarget extending(CheckedVersion version, List<String> columns) {
    TableVersion table = version.table();
    return Datasets.use(
        table.id(),
        "read the columns of",
        dataset -> {
          Schema schema = dataset.getSchema();
          for (String name : columns) {
            Optional<String> oddity =
                StoredForms.unwritable(schema, table.column(List.of(name)).orElseThrow());
            if (oddity.isPresent()) {
              throw new LanceIdxException(
                  "Can't write to Lance table %s: column '%s' %s, which is not written. Use the tool that made the table."
                      .formatted(table.location(), name, oddity.get()));
            }
          }
          return StoredSchema.limitedTo(StoredSchema.extending(version, dataset), columns);
        });
  }

  @Override
  public StagedFragments withRowIds(StagedFragments rows, long[] ids) {
    Value.Bytes leftToCommit = new Value.Bytes(new byte[0]);
    return FragmentForms.withLineage(
        rows,
        (first, end) ->
            new StagedFragment.Lineage(
                FragmentForms.idsOf(ids, first, end), leftToCommit, leftToCommit));
  }

  @Override
  public RowWriter open(WriteTarget target, GivenColumns columns, int mostRowsPerFile) {
    return ColumnRefusal.naming(
        target.location(), () -> new BatchingWriter(target, columns, mostRowsPerFile, batch -> {}));
  }

  @Override
  public StagedDeletion delete(VersionId version, int fragment, RoaringBitmap offsets) {
    FragmentMetadata after =
        Datasets.use(
                version,
                "delete from",
                dataset ->
                    Optional.ofNullable(
                        dataset
                            .getFragment(fragment)
                            .deleteRows(offsets.stream().boxed().toList())))
            .orElse(null);
    if (after == null) {
      return StagedDeletion.ofAllRows(fragment);
    }
    DeletionFile file = after.getDeletionFile();
    return new StagedDeletion(
        fragment,
        Math.toIntExact(after.getNumRows()),
        new StagedDeletion.File(
            file.getReadVersion(),
            file.getId(),
            file.getFileType() == DeletionFileType.BITMAP ? "bin" : "arrow"));
  }
}
