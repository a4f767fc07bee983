package io.lanceidx.spark.write;

import io.lanceidx.core.lance.write.CommitGuard;
import io.lanceidx.core.lance.write.DeletedRows;
import io.lanceidx.core.table.Column;
import io.lanceidx.spark.convert.Parcel;
import io.lanceidx.spark.read.TableRead;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriteBuilder;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDelta;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A {@code DELETE}. Spark reads the table, applies the condition as it would in a query, and hands
 * the address of each row that meets it to these tasks.
 */
public final class RowDeletion implements SupportsDelta, DeltaWrite, DeltaBatchWrite {
  private final TableRead read;

  /** The rows are found in, and deleted from, the version of this read. */
  public RowDeletion(TableRead read) {
    CommitGuard.requireChangeable(read.snapshot().table());
    this.read = read;
  }

  @Override
  public Command command() {
    return Command.DELETE;
  }

  @Override
  public String description() {
    return "Delete from " + read.snapshot().table();
  }

  @Override
  public NamedReference[] rowId() {
    return new NamedReference[] {Expressions.column(Column.ROW_ADDRESS.root())};
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return read.newScanBuilder();
  }

  @Override
  public DeltaWriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new DeltaWriteBuilder() {
      @Override
      public DeltaWrite build() {
        return RowDeletion.this;
      }
    };
  }

  @Override
  public DeltaBatchWrite toBatch() {
    return this;
  }

  @Override
  public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return (partition, task) -> new Collector();
  }

  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    DeletedRows all = new DeletedRows();
    Parcel.openAll(messages, DeletedRows.class).forEach(all::addAll);
    all.commit(read.snapshot().table());
  }

  /** The tasks write no file. */
  @Override
  public void abort(WriterCommitMessage[] messages) {}

  private static final class Collector implements DeltaWriter<InternalRow> {
    private final DeletedRows rows = new DeletedRows();

    @Override
    public void delete(InternalRow metadata, InternalRow address) {
      rows.add(address.getLong(0));
    }

    @Override
    public void update(InternalRow metadata, InternalRow address, InternalRow row) {
      throw new IllegalStateException("A DELETE updates no row.");
    }

    @Override
    public void insert(InternalRow row) {
      throw new IllegalStateException("A DELETE inserts no row.");
    }

    @Override
    public WriterCommitMessage commit() {
      return new Parcel<>(rows);
    }

    @Override
    public void abort() {}

    @Override
    public void close() {}
  }
}
