package io.lanceidx.spark.task;

import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.SparkSession;

/** Runs work on the executors, as a job that Spark's UI shows and that can be cancelled. */
public final class Jobs {
  private static final String DESCRIPTION = "spark.job.description";

  private Jobs() {}

  /** One task an item. The results are in the items' order. */
  public static <T, R> List<R> run(
      SparkSession spark, String description, List<T> items, Function<T, R> work) {
    return run(spark, description, items, items.size(), work);
  }

  /** The same with one task a core, for small items. */
  public static <T, R> List<R> runInBatches(
      SparkSession spark, String description, List<T> items, Function<T, R> work) {
    return run(
        spark,
        description,
        items,
        Math.min(items.size(), spark.sparkContext().defaultParallelism()),
        work);
  }

  private static <T, R> List<R> run(
      SparkSession spark, String description, List<T> items, int tasks, Function<T, R> work) {
    if (items.isEmpty()) {
      return List.of();
    }
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    String outer = context.getLocalProperty(DESCRIPTION);
    context.setLocalProperty(DESCRIPTION, description);
    try {
      return context
          .parallelize(items.stream().map(Parcel<T>::new).toList(), tasks)
          .map(item -> new Parcel<>(work.call(item.open())))
          .collect()
          .stream()
          .map(Parcel::open)
          .toList();
    } finally {
      context.setLocalProperty(DESCRIPTION, outer);
    }
  }
}
