package io.lanceidx.spark.write;

import io.lanceidx.core.change.AppendRows;
import io.lanceidx.core.change.Change;
import io.lanceidx.core.change.DeletedRows;
import io.lanceidx.core.change.Rivals;
import io.lanceidx.core.change.UpdateRows;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.options.WriteOptions;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.distributions.Distributions;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Deletes each changed row where it is, and writes its new form, and each inserted row, to new
 * fragments.
 */
final class ChangedRowsWrite extends StagingWrite<ChangedRows.Result>
    implements RequiresDistributionAndOrdering {
  private final TableVersion base;
  private final @Nullable PartitionWrite files;

  ChangedRowsWrite(RowChange change, StructType given) {
    super(change, ChangedRows.Result.class);
    this.base = change.read().snapshot().table();
    this.files =
        change.command() == RowLevelOperation.Command.DELETE
            ? null
            : new PartitionWrite(
                AppendRows.targetIn(change.read().engine(), base),
                NewTables.given(given),
                WriteOptions.of(change.options()).mostRowsPerFile());
    if (files != null) {
      files.createWriter(0, 0).close(); // It refuses columns that don't fit the table.
    }
  }

  @Override
  public Distribution requiredDistribution() {
    return Distributions.unspecified();
  }

  /**
   * A manifest lists the stable ids of the new fragments, and ascending ones take it far fewer
   * bytes.
   */
  @Override
  public SortOrder[] requiredOrdering() {
    return base.stableRowIds() && files != null
        ? new SortOrder[] {
          Expressions.sort(Expressions.column(Column.ROW_ID.root()), SortDirection.ASCENDING)
        }
        : new SortOrder[0];
  }

  @Override
  public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    TableVersion table = base;
    PartitionWrite rows = files;
    return (partition, task) -> new ChangedRows(table, rows);
  }

  @Override
  Change changeOf(List<ChangedRows.Result> results) {
    StagedFragments added =
        StagedFragments.concat(results.stream().map(ChangedRows.Result::added).toList());
    if (!added.spoiledColumns().isEmpty()) {
      throw new FragmentsWrite.SpoiledColumns(base.location(), added.spoiledColumns());
    }
    DeletedRows deleted = new DeletedRows();
    results.forEach(result -> deleted.addAll(result.deleted()));
    return new UpdateRows(
        base,
        deleted,
        DeletionFiles.of(deleted, change.read().snapshot()),
        added,
        results.stream().anyMatch(ChangedRows.Result::hasInserted) ? change.rivals() : Rivals.NONE,
        change.command().name().toLowerCase(Locale.ROOT));
  }

  @Override
  StagedFragments filesOf(ChangedRows.Result result) {
    return result.added();
  }

  @Override
  public String description() {
    return change.description();
  }
}
