package io.lanceidx.spark.write;

import io.lanceidx.core.change.AppendRows;
import io.lanceidx.core.change.Change;
import io.lanceidx.core.change.DeletedRows;
import io.lanceidx.core.change.ReplaceRows;
import io.lanceidx.core.change.Rivals;
import io.lanceidx.core.change.UpdateRows;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.options.Options;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/**
 * The writes that add rows to a table that exists, or replace some or all of them. Each is planned
 * on {@code base}.
 */
public record RowWrites(Options options, TableVersion base) {
  /** On the latest version. */
  public static RowWrites to(Options options) {
    return new RowWrites(
        options, Engine.ofJvm().snapshots().latest(options.locationToChange()).table());
  }

  /** On the version that a query has read. */
  public RowWrites on(TableVersion read) {
    return new RowWrites(options, read);
  }

  public FragmentsWrite appending(StructType given) {
    return write(given, SaveMode.Append, rows -> new AppendRows(base, rows));
  }

  /**
   * For rows that were chosen by what {@code base} lacks, as those of a MERGE that only inserts.
   */
  public FragmentsWrite addingMissing(StructType given, Rivals rivals) {
    return write(
        given,
        SaveMode.Append,
        rows -> new UpdateRows(base, new DeletedRows(), List.of(), rows, rivals, "merge"));
  }

  /** Replaces all rows, or those that the option {@code replaceWhere} selects. */
  public FragmentsWrite overwriting(StructType given) {
    return options
        .replacedPart()
        .map(condition -> replacingPart(given, functions.expr(condition)))
        .orElseGet(() -> write(given, SaveMode.Overwrite, rows -> new ReplaceRows(base, rows)));
  }

  /** The same, but a write of no rows replaces nothing. */
  public FragmentsWrite overwritingUnlessEmpty(StructType given) {
    return options.replacedPart().isPresent()
        ? overwriting(given)
        : write(
            given,
            SaveMode.Overwrite,
            rows -> rows.size() > 0 ? new ReplaceRows(base, rows) : new AppendRows(base, rows));
  }

  /** Replaces the rows that meet a condition. */
  public FragmentsWrite replacing(StructType given, Column condition) {
    if (options.replacedPart().isPresent()) {
      throw new IllegalArgumentException(
          "The write has a condition already. Leave out the option 'replaceWhere'.");
    }
    return replacingPart(given, condition);
  }

  private FragmentsWrite replacingPart(StructType given, Column condition) {
    TablePart part = new TablePart(SparkSession.active(), options, condition);
    part.requireValidIn(base);
    return write(
        given,
        SaveMode.Overwrite,
        rows -> {
          DeletedRows old = part.rowsIn(base);
          return new UpdateRows(
              base,
              old,
              DeletionFiles.of(old, Engine.ofJvm().snapshots().of(base.id())),
              rows,
              part,
              "replace_where");
        });
  }

  private FragmentsWrite write(
      StructType given, SaveMode mode, Function<StagedFragments, Change> change) {
    return FragmentsWrite.landing(
        AppendRows.targetIn(Engine.ofJvm(), base), given, options.requiringSaveMode(mode), change);
  }
}
