package io.lanceidx.spark.read;

import io.lanceidx.core.query.Grouping;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.types.StructType;

/** A scan whose rows are an aggregate's partial rows or, merged completely, its final ones. */
final class AggregateScan extends LanceScan {
  /** A null profile has a grouping for each column. */
  private static final int MOST_GROUPINGS_SHOWN = 12;

  private final AggregateReader.Factory readers;
  private final long mostRows;

  AggregateScan(AggregatePushdown pushdown, PartialLayout layout) {
    super(
        pushdown.read().snapshot().table(),
        pushdown.output() == AggregatePushdown.Output.COMPLETE ? pushdown.plan().tasks().inOnePartition() : pushdown.plan().tasks());
    TableRead read = pushdown.read();
    this.readers = new AggregateReader.Factory(read.snapshot().table(), pushdown.query(), pushdown.output(), layout, read.options());
    this.mostRows = Math.max(pushdown.plan().tasks().partitions().size(), pushdown.plan().mostPartialRows());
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
    List<String> entries = new ArrayList<>(List.of(filterEntry(readers.query().filter())));
    List<Grouping> groupings = readers.query().groupings();
    for (Grouping grouping : groupings.stream().limit(MOST_GROUPINGS_SHOWN).toList()) {
      entries.add(entry("PushedAggregates", grouping.aggregates()));
      entries.add(entry("PushedGroupBy", grouping.keys()));
    }
    if (groupings.size() > MOST_GROUPINGS_SHOWN) {
      entries.add("and " + (groupings.size() - MOST_GROUPINGS_SHOWN) + " more groupings");
    }
    entries.add("Pushdown: " + (readers.output() == AggregatePushdown.Output.COMPLETE ? "complete" : "partial"));
    return entries;
  }

  @Override
  List<String> refusals() {
    return List.of();
  }

  @Override
  public Statistics estimateStatistics() {
    return new ScanStatistics(mostRows, Long.BYTES + readSchema().defaultSize(), Map.of());
  }
}
