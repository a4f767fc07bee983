package io.lanceidx.spark.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.manifest.SnapshotLoader;
import io.lanceidx.core.lance.write.Commits;
import io.lanceidx.core.lance.write.FileFormat;
import io.lanceidx.core.lance.write.StagedFragments;
import io.lanceidx.core.lance.write.WriteTarget;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.WriteOptions;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.slf4j.LoggerFactory;

/** One {@code save} of a DataFrame, on the driver. Readers see all of its rows or none. */
public final class TableWrite {
  private final Dataset<Row> data;
  private final TableLocation location;
  private final WriteOptions options;

  public TableWrite(Dataset<Row> data, Options options) {
    this.data = data;
    this.location = options.locationToChange();
    this.options = WriteOptions.of(options);
  }

  public void save(SaveMode mode) {
    try {
      if (mode == SaveMode.Overwrite) {
        WriteTarget target = newTarget();
        Commits.overwrite(target, stage(target));
      } else if (SnapshotLoader.exists(location) || !create()) {
        saveToExisting(mode);
      }
    } catch (ColumnRefusal refusal) {
      throw refusal.in(location);
    }
  }

  /** False if another writer was first. Its columns may differ, so the files are of no use. */
  private boolean create() {
    WriteTarget target = newTarget();
    return Commits.create(target, stage(target));
  }

  private void saveToExisting(SaveMode mode) {
    if (mode == SaveMode.ErrorIfExists) {
      throw new LanceIdxException(
          "Lance table %s already exists. Save with mode \"append\", \"overwrite\" or \"ignore\"."
              .formatted(location));
    }
    if (mode == SaveMode.Append) {
      TableVersion base = SnapshotLoader.load(location, VersionSelector.LATEST).table();
      Commits.append(base, stage(WriteTarget.appendingTo(base)));
    }
  }

  private WriteTarget newTarget() {
    if (data.schema().fields().length == 0) {
      throw new LanceIdxException(
          "Can't write to Lance table %s: the DataFrame has no columns.".formatted(location));
    }
    FileFormat format = options.format().orElseGet(() -> NewSchema.formatFor(data.schema()));
    return WriteTarget.replacing(location, NewSchema.of(data.schema(), format), format);
  }

  /** Computes the DataFrame again if Lance has spoiled a column that another layout may keep. */
  private StagedFragments stage(WriteTarget target) {
    PartitionWrite task =
        new PartitionWrite(
            target, data.schema(), NameRule.of(data.sparkSession()), options.mostRowsPerFile());
    task.encoder(); // Refuses a mismatch before any task runs.
    StagedFragments staged =
        StagedFragments.concat(
            data.queryExecution().toRdd().toJavaRDD().mapPartitions(task).collect());
    if (staged.spoiledColumns().isEmpty()) {
      return staged;
    }
    WriteTarget next = target.withNextLayouts(staged.spoiledColumns());
    LoggerFactory.getLogger(TableWrite.class)
        .warn(
            "Lance did not read the columns {} of {} back as they were written. The rows are written again, in another layout.",
            staged.spoiledColumns(),
            location);
    return stage(next);
  }
}
