package io.lanceidx.spark.read;

import io.lanceidx.core.plan.FragmentPushdownPlan;
import io.lanceidx.core.plan.IndexAccess;
import io.lanceidx.core.plan.QueryPlan;
import io.lanceidx.core.plan.Route;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.compat.LiveExecutors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.jspecify.annotations.Nullable;

/** What the scans of rows and of aggregates share: partitions, metrics and the EXPLAIN line. */
public abstract class LanceScan implements SupportsReportStatistics, Batch {
  /**
   * The fragments of one task, and the executor that it prefers, if there is one.
   *
   * @param narrowed takes the place of a row read's filter, once a join has told the scan its keys
   */
  record Partition(
      List<FragmentPushdownPlan> fragments, List<String> home, @Nullable Filter narrowed)
      implements InputPartition {
    @Override
    public String[] preferredLocations() {
      return home.toArray(String[]::new);
    }
  }

  private static final int MOST_INDEXES_SHOWN = 12;

  private final TableVersion table;
  private final boolean standsIn;
  final QueryPlan plan;

  LanceScan(TableRead read, QueryPlan plan) {
    this.table = read.snapshot().table();
    this.standsIn = read.options().standsIn();
    this.plan = plan;
  }

  /** What is pushed, as "Name: value" entries. */
  abstract List<String> pushed();

  /** Whether a task gains from running where an earlier one did. */
  boolean usesCache() {
    return !plan.indexes().isEmpty();
  }

  /** Why Spark does a part of the work. */
  abstract List<String> refusals();

  @Override
  public final Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return partitionsOf(plan, null);
  }

  final InputPartition[] partitionsOf(QueryPlan plan, @Nullable Filter narrowed) {
    int tasks = plan.partitions().size();
    List<String> homes =
        usesCache()
            ? TaskHomes.of(table.location().uri(), tasks, LiveExecutors.names())
            : List.of();
    return IntStream.range(0, tasks)
        .mapToObj(
            task ->
                new Partition(
                    plan.partitions().get(task),
                    homes.isEmpty() ? List.of() : List.of(homes.get(task)),
                    narrowed))
        .toArray(InputPartition[]::new);
  }

  @Override
  public final CustomMetric[] supportedCustomMetrics() {
    return ScanMetric.all();
  }

  @Override
  public final String description() {
    List<String> entries = new ArrayList<>(List.of("Version: " + table.version()));
    if (standsIn) {
      entries.add("ReadBy: lance-idx in place of lance-spark, to answer an aggregate");
    }
    entries.addAll(pushed());
    entries.add(
        entry(
            "Fragments",
            Arrays.stream(Route.values())
                .map(route -> route + "=" + plan.fragmentsOn(route))
                .toList()));
    if (plan.skippedRows() > 0) {
      entries.add("ZoneMaps: " + plan.skippedRows() + " rows skipped");
    }
    List<IndexAccess> indexes = plan.indexes();
    if (!indexes.isEmpty()) {
      List<String> shown =
          indexes.stream().map(IndexAccess::toString).distinct().limit(MOST_INDEXES_SHOWN).toList();
      entries.add(entry("Indexes", shown));
    }
    List<String> reasons = new ArrayList<>(refusals());
    plan.notes().stream()
        .filter(note -> refusals().stream().noneMatch(refusal -> refusal.contains(note)))
        .forEach(reasons::add);
    if (!reasons.isEmpty()) {
      entries.add("Fallback: [" + String.join(" | ", new LinkedHashSet<>(reasons)) + "]");
    }
    return String.join(", ", entries);
  }

  static String entry(String name, List<?> items) {
    return name + ": " + items;
  }

  static String filterEntry(@Nullable Filter filter) {
    return entry("PushedFilters", Stream.ofNullable(filter).toList());
  }

  /** Spark reuses the output of equal scans. The reader factory holds all that decides it. */
  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof LanceScan scan
        && createReaderFactory().equals(scan.createReaderFactory());
  }

  @Override
  public final int hashCode() {
    return Objects.hash(table.location(), table.version());
  }
}
