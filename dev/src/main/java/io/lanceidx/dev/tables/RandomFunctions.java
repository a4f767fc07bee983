package io.lanceidx.dev.tables;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.types.DataTypes;

/**
 * The SQL functions that generate columns. Each depends only on a seed and a row's id, so a table
 * and its twin get the same rows however Spark partitions them.
 */
final class RandomFunctions {
  private static final Map<Integer, double[]> HARMONIC_SUMS = new ConcurrentHashMap<>();

  private RandomFunctions() {}

  static void register(SparkSession spark) {
    UDF2<Number, Number, Double> draw = RandomFunctions::draw;
    UDF3<Number, Number, Number, Integer> pick =
        (seed, id, count) -> (int) (draw(seed, id) * count.intValue());
    UDF3<Number, Number, Number, Integer> zipf =
        (seed, id, count) -> zipf(draw(seed, id), count.intValue());
    spark.udf().register("draw", draw, DataTypes.DoubleType);
    spark.udf().register("pick", pick, DataTypes.IntegerType);
    spark.udf().register("zipf", zipf, DataTypes.IntegerType);
  }

  /** A number in [0, 1) from SplitMix64. Different seeds give independent sequences. */
  private static double draw(Number seed, Number id) {
    long bits = ((seed.longValue() << 40) + id.longValue()) * 0x9E3779B97F4A7C15L;
    bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return ((bits ^ (bits >>> 31)) >>> 11) * 0x1.0p-53;
  }

  /** Maps a draw to an integer below {@code count}, where n is 1 / (n + 1) as likely as 0. */
  private static int zipf(double draw, int count) {
    double[] sums = HARMONIC_SUMS.computeIfAbsent(count, RandomFunctions::harmonicSums);
    int found = Arrays.binarySearch(sums, draw * sums[count - 1]);
    return found >= 0 ? found : -found - 1;
  }

  private static double[] harmonicSums(int count) {
    double[] sums = new double[count];
    for (int i = 0; i < count; i++) {
      sums[i] = (i == 0 ? 0 : sums[i - 1]) + 1.0 / (i + 1);
    }
    return sums;
  }
}
