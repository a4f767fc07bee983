package io.lanceidx.spark.catalog;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.write.StreamBatchWrite;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/**
 * A stream's table, which need not exist yet. The first batch makes it, so a stream that is refused
 * leaves none behind.
 *
 * @param existing the table's options, if it exists by now
 * @param create takes the stream's options
 */
@SuppressWarnings("deprecation") // Spark 3.5 requires schema().
public record StreamSink(
    String name,
    StructType schema,
    Supplier<Optional<Options>> existing,
    Function<Map<String, String>, PendingTable> create)
    implements SupportsWrite {

  /**
   * A table by its path, whose columns a user or a write has given. Only a stream can write to it.
   */
  public static final class AtPath extends LanceTable implements SupportsWrite {
    public AtPath(StructType schema, Options options) {
      super(LanceTable.withSchema(schema, options));
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of(TableCapability.BATCH_READ, TableCapability.STREAMING_WRITE);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
      return new StreamSink(
              name(),
              schema(),
              () ->
                  Optional.of(options())
                      .filter(table -> Engine.ofJvm().snapshots().exists(table.locationToChange())),
              more ->
                  PendingTable.atPath(
                      options().withThoseOfChange(more), schema(), PendingTable.IfPresent.FAIL))
          .newWriteBuilder(info);
    }
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.STREAMING_WRITE);
  }

  /** Spark asks for each batch. */
  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return existing
        .get()
        .map(table -> new WritableTable(table).newWriteBuilder(info))
        .orElseGet(
            () ->
                new SupportsTruncate() {
                  @Override
                  public WriteBuilder truncate() {
                    return this;
                  }

                  @Override
                  public Write build() {
                    StreamBatchWrite.requireFitting(Options.of(info.options()));
                    PendingTable table = create.apply(info.options());
                    try {
                      return new StreamBatchWrite(
                          table.firstBatch(info.schema()),
                          info.queryId(),
                          table::abortStagedChanges);
                    } catch (RuntimeException refused) {
                      table.abortStagedChanges();
                      throw refused;
                    }
                  }
                });
  }

  /** A plan prints it, and the functions may hold secrets. */
  @Override
  public String toString() {
    return name;
  }
}
