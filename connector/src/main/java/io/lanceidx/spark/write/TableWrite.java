package io.lanceidx.spark.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.change.AppendRows;
import io.lanceidx.core.change.Change;
import io.lanceidx.core.change.CreateTable;
import io.lanceidx.core.change.ReplaceTable;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.options.WriteOptions;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.slf4j.LoggerFactory;

/**
 * One {@code save} of a DataFrame, in any of the four save modes. Readers see all of its rows or
 * none.
 */
public final class TableWrite {
  private final Engine engine = Engine.ofJvm();
  private final Dataset<Row> data;
  private final TableLocation location;
  private final Options options;

  public TableWrite(Dataset<Row> data, Options options) {
    this.data = data;
    this.location = options.locationToChange();
    this.options = options;
    WriteOptions.of(options); // A bad value is reported in every mode.
  }

  public void save(SaveMode mode) {
    if (mode == SaveMode.Overwrite && options.replacedPart().isEmpty()) {
      write(newTarget(), (target, rows) -> new ReplaceTable(target, rows, Map.of()));
    } else if (engine.snapshots().exists(location) || !create()) {
      saveToExisting(mode);
    }
  }

  /** False if another writer was first. Its columns may differ, so the files are of no use. */
  private boolean create() {
    try {
      write(newTarget(), (target, rows) -> new CreateTable(target, rows, Map.of()));
      return true;
    } catch (CreateTable.TableExists lost) {
      return false;
    }
  }

  private void saveToExisting(SaveMode mode) {
    if (mode == SaveMode.ErrorIfExists) {
      throw new LanceIdxException(
          "Lance table %s already exists. Save with mode \"append\", \"overwrite\" or \"ignore\"."
              .formatted(location));
    }
    if (mode == SaveMode.Append) {
      TableVersion base = engine.snapshots().latest(location).table();
      write(AppendRows.targetIn(engine, base), (target, rows) -> new AppendRows(base, rows));
    }
    if (mode == SaveMode.Overwrite) {
      RowWrites.to(options).overwriting(data.schema()).run(data);
    }
  }

  private WriteTarget newTarget() {
    return NewTables.targetOf(options, data.schema().asNullable());
  }

  /** Computes the DataFrame again if Lance has spoiled a column that another layout may keep. */
  private void write(WriteTarget target, BiFunction<WriteTarget, StagedFragments, Change> change) {
    try {
      FragmentsWrite.landing(target, data.schema(), options, rows -> change.apply(target, rows))
          .run(data);
    } catch (FragmentsWrite.SpoiledColumns spoiled) {
      WriteTarget next = target.withNextLayouts(spoiled.columns);
      LoggerFactory.getLogger(TableWrite.class)
          .warn(
              "Lance did not read the columns {} of {} back as they were written. The rows are written again, in another layout.",
              spoiled.columns,
              location);
      write(next, change);
    }
  }
}
