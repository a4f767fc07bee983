package io.lanceidx.spark.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.manifest.SnapshotLoader;
import io.lanceidx.core.lance.write.Commits;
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
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.SQLExecution;
import org.slf4j.LoggerFactory;
import scala.Option;

/**
 * One {@code save} of a DataFrame, on the driver. Readers see all of its rows or none.
 *
 * <p>It runs the tasks of a V2 write itself. That way it has all four save modes, and can compute
 * the rows again.
 */
public final class TableWrite {
  private final Dataset<Row> data;
  private final TableLocation location;
  private final Options options;
  private final WriteOptions writing;

  public TableWrite(Dataset<Row> data, Options options) {
    this.data = data;
    this.location = options.locationToChange();
    this.options = options;
    this.writing = WriteOptions.of(options);
  }

  public void save(SaveMode mode) {
    if (mode == SaveMode.Overwrite) {
      WriteTarget target = newTarget();
      Commits.overwrite(target, stage(target));
    } else if (SnapshotLoader.exists(location) || !create()) {
      saveToExisting(mode);
    }
  }

  /** False if another writer was first. Its columns may differ, so the files are of no use. */
  private boolean create() {
    WriteTarget target = newTarget();
    StagedFragments staged = stage(target);
    boolean created = Commits.create(target, staged);
    if (!created) {
      staged.discard(location);
    }
    return created;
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
    return NewTables.targetOf(options, data.schema().asNullable());
  }

  /** Computes the DataFrame again if Lance has spoiled a column that another layout may keep. */
  private StagedFragments stage(WriteTarget target) {
    PartitionWrite tasks = PartitionWrite.of(data.sparkSession(), target, data.schema(), writing);
    StagedFragments staged =
        FragmentsWrite.stagedBy(
            // An Observation waits for the end of an execution that has a name.
            SQLExecution.withNewExecutionId(
                data.queryExecution(),
                Option.apply("save"),
                () ->
                    data.queryExecution()
                        .toRdd()
                        .toJavaRDD()
                        .mapPartitions(tasks::writeAll)
                        .collect()
                        .toArray(WriterCommitMessage[]::new)));
    if (staged.spoiledColumns().isEmpty()) {
      return staged;
    }
    staged.discard(location);
    WriteTarget next = target.withNextLayouts(staged.spoiledColumns());
    LoggerFactory.getLogger(TableWrite.class)
        .warn(
            "Lance did not read the columns {} of {} back as they were written. The rows are written again, in another layout.",
            staged.spoiledColumns(),
            location);
    return stage(next);
  }
}
