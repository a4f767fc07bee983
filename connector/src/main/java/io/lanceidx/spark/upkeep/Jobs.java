package io.lanceidx.spark.upkeep;

import io.lanceidx.spark.convert.Parcel;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.SparkSession;

/** Runs work on the executors, as a job that Spark's UI shows and that can be cancelled. */
final class Jobs {
  private static final String DESCRIPTION = "spark.job.description";

  private Jobs() {}

  /** One task an item. The results are in the items' order. */
  static <T, R> List<R> run(
      SparkSession spark, String description, List<T> items, Function<T, R> work) {
    if (items.isEmpty()) {
      return List.of();
    }
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    String outer = context.getLocalProperty(DESCRIPTION);
    context.setLocalProperty(DESCRIPTION, description);
    try {
      return context
          .parallelize(items.stream().map(Parcel<T>::new).toList(), items.size())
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
