package io.lanceidx.spark.write;

import io.lanceidx.core.change.Committer;
import io.lanceidx.core.change.DeletedRows;
import io.lanceidx.core.change.FragmentDeletion;
import io.lanceidx.core.change.Head;
import io.lanceidx.core.change.UpdateRows;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.StagedDeletion;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.read.TableRead;
import io.lanceidx.spark.task.Jobs;
import io.lanceidx.spark.task.Parcel;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.Command;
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
  /** The driver writes the deletion files of up to this many fragments faster than a job would. */
  private static final int MOST_FRAGMENTS_ON_DRIVER = 8;

  private final TableRead read;

  /** The rows are found in, and deleted from, the version of this read. */
  public RowDeletion(TableRead read) {
    Head.at(read.engine(), read.snapshot().table()).requireChangeable();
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

  /** Spark 4.3 would lose it from a condition that also has a subquery. */
  @Override
  public NamedReference[] requiredMetadataAttributes() {
    return new NamedReference[] {Expressions.column(Column.ROW_ID.root())};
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
    TableVersion base = read.snapshot().table();
    List<FragmentDeletion> fragments = all.in(read.snapshot());
    List<StagedDeletion> written =
        fragments.size() <= MOST_FRAGMENTS_ON_DRIVER
            ? List.of()
            : Jobs.runInBatches(
                SparkSession.active(),
                "Write the deletion files of " + base,
                fragments,
                rows -> rows.write(Engine.ofJvm()));
    Committer.commit(read.engine(), new UpdateRows(base, all, written, StagedFragments.NONE));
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
