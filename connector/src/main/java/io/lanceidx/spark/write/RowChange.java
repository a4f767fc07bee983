package io.lanceidx.spark.write;

import io.lanceidx.core.change.Head;
import io.lanceidx.core.change.Rivals;
import io.lanceidx.core.table.Column;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.read.TableRead;
import java.util.List;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriteBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDelta;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A {@code DELETE}, an {@code UPDATE} or a {@code MERGE}. Spark reads one version of the table, and
 * hands its tasks each row that changes, with its address.
 *
 * @param rivals those of its inserted rows
 * @param backfilled the columns that an {@code UPDATE} gives new values in every row; empty if rows
 *     are written whole
 */
public record RowChange(
    Command command, Options options, TableRead read, Rivals rivals, List<String> backfilled)
    implements SupportsDelta {
  /** Throws unless the table's rows can be changed. */
  public static RowChange of(Command command, Options options, TableRead read) {
    Head.at(read.engine(), read.snapshot().table()).requireChangeable();
    return new RowChange(
        command, options.requiringSaveMode(SaveMode.Append), read, Rivals.ALL, List.of());
  }

  public RowChange withRivals(Rivals known) {
    return new RowChange(command, options, read, known, backfilled);
  }

  /** Each task must then get whole fragments, in the order of their rows. */
  public RowChange backfilling(List<String> columns) {
    return new RowChange(command, options, read, rivals, columns);
  }

  @Override
  public String description() {
    return command + " in " + read.snapshot().table();
  }

  @Override
  public NamedReference[] rowId() {
    return new NamedReference[] {Expressions.column(Column.ROW_ADDRESS.root())};
  }

  @Override
  public NamedReference[] requiredMetadataAttributes() {
    return new NamedReference[] {Expressions.column(Column.ROW_ID.root())};
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap scanOptions) {
    return read.newScanBuilder();
  }

  @Override
  public DeltaWriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new DeltaWriteBuilder() {
      @Override
      public DeltaWrite build() {
        return backfilled.isEmpty()
            ? new ChangedRowsWrite(RowChange.this, info.schema())
            : new BackfillWrite(RowChange.this, info.schema());
      }
    };
  }

  /** A plan prints it, and the options may hold secrets. */
  @Override
  public String toString() {
    return description();
  }
}
