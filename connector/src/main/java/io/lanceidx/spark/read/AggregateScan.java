package io.lanceidx.spark.read;

import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.cost.SmallWork;
import io.lanceidx.core.query.Grouping;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.types.StructType;

/** A scan whose rows are an aggregate's partial rows or, merged completely, its final ones. */
public final class AggregateScan extends LanceScan implements DriverScan {
  /** Keeps EXPLAIN short for a query that counts each column's NULLs, with a grouping for each. */
  private static final int MOST_GROUPINGS_SHOWN = 12;

  private final AggregateReader.Factory readers;
  private final AggregatePushdown pushdown;

  public AggregateScan(AggregatePushdown pushdown) {
    super(pushdown.read(), pushdown.plan().tasks());
    this.pushdown = pushdown;
    this.readers =
        new AggregateReader.Factory(
            pushdown.read().snapshot().table(),
            pushdown.query(),
            pushdown.layout(),
            pushdown.read().options());
  }

  public AggregatePushdown pushdown() {
    return pushdown;
  }

  @Override
  public Optional<SmallWork> smallWork() {
    return pushdown.smallWork();
  }

  @Override
  public ReadMetrics readHere(Runnable checkCancelled, Consumer<InternalRow> sink) {
    try (AggregateReader reader =
        new AggregateReader(
            readers, pushdown.plan().tasks().fragments().toList(), checkCancelled)) {
      while (reader.next()) {
        sink.accept(reader.get());
      }
      return reader.context.metrics();
    }
  }

  @Override
  public StructType readSchema() {
    return readers.layout().schema();
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return readers;
  }

  @Override
  List<String> pushed() {
    List<String> entries = new ArrayList<>(List.of(filterEntry(pushdown.query().filter())));
    List<Grouping> groupings = pushdown.query().groupings();
    for (Grouping grouping : groupings.stream().limit(MOST_GROUPINGS_SHOWN).toList()) {
      entries.add(entry("PushedAggregates", grouping.aggregates()));
      entries.add(entry("PushedGroupBy", grouping.keys()));
    }

    if (groupings.size() > MOST_GROUPINGS_SHOWN) {
      entries.add("and " + (groupings.size() - MOST_GROUPINGS_SHOWN) + " more groupings");
    }
    entries.add("Pushdown: " + (pushdown.isFinal() ? "complete" : "partial"));
    return entries;
  }

  @Override
  List<String> refusals() {
    return List.of();
  }

  @Override
  public Statistics estimateStatistics() {
    return new ScanStatistics(
        pushdown.mostRows(), Long.BYTES + readSchema().defaultSize(), Map.of());
  }

  @Override
  boolean usesCache() {
    return true;
  }
}
