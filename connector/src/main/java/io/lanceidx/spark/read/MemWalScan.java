package io.lanceidx.spark.read;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.exec.MemWalRead;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.spark.convert.TableColumns;
import io.lanceidx.spark.options.ReadOptions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * The rows of a table with writes that wait in its MemWAL, Lance's write-ahead log. No index knows
 * which rows they replace, so Spark does all filtering and aggregating.
 */
public record MemWalScan(
    Snapshot snapshot, TableColumns columns, StructType readSchema, ReadOptions options)
    implements Scan, Batch, SupportsReportStatistics {
  public static final String NOTE =
      "the table's MemWAL holds writes that are not yet merged into it";

  private record Partition(MemWalRead task, List<Column> columns) implements InputPartition {}

  private record Readers(ReadOptions options) implements ColumnarReaders {
    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      Partition part = (Partition) partition;
      return new RowReader(
          part.task().rows().table(),
          part.columns(),
          options,
          TaskReader.taskCancellation(),
          (batchRows, context) -> part.task().read(part.columns(), batchRows, context));
    }
  }

  static ScanBuilder builder(TableRead read) {
    return new SupportsPushDownRequiredColumns() {
      private StructType required = read.columns().loaded();

      @Override
      public void pruneColumns(StructType columns) {
        required = columns;
      }

      @Override
      public Scan build() {
        if (Stream.of(required.fieldNames())
            .allMatch(name -> read.columns().loaded().getFieldIndex(name).isDefined())) {
          return new MemWalScan(
              read.snapshot(),
              read.columns(),
              RowScan.schemaOf(toRead(required, read.columns())),
              read.options());
        }
        throw new LanceIdxException(
            "Some rows of Lance table %s have no _rowid or _rowaddr: %s. Read a version, which has only the merged rows."
                .formatted(read.snapshot().table(), NOTE));
      }
    };
  }

  private static List<Column> toRead(StructType schema, TableColumns columns) {
    return Stream.of(schema.fieldNames()).map(columns::toRead).toList();
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  /** Throws for a generation that lacks one of the columns. */
  @Override
  public InputPartition[] planInputPartitions() {
    return MemWalRead.tasksFor(snapshot).stream()
        .map(
            task ->
                new Partition(
                    task,
                    toRead(readSchema, new TableColumns(columns.loaded(), task.rows().table()))))
        .toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new Readers(options);
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return ScanMetric.all();
  }

  @Override
  public Statistics estimateStatistics() {
    long rows =
        snapshot.liveRows()
            + snapshot.unmerged().stream()
                .mapToLong(generation -> generation.rows().liveRows())
                .sum();
    return new ScanStatistics(
        rows,
        Math.max(1, snapshot.table().estimatedRowBytes(toRead(readSchema, columns))),
        Map.of());
  }

  @Override
  public String description() {
    return "Version: %d, MemWAL: %d generations, Fallback: [Spark filters and aggregates the rows: %s]"
        .formatted(snapshot.table().version(), snapshot.unmerged().size(), NOTE);
  }

  @Override
  public String toString() {
    return description();
  }
}
