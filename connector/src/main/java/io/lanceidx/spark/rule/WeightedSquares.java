package io.lanceidx.spark.rule;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * The sum of squared distances from the mean, behind variance and standard deviation. It merges
 * means, as Spark does; summing squares would cancel to noise for large values that lie close.
 */
record WeightedSquares() implements WeightedFunction<double[], Double> {
  private static final int ROWS = 0;
  private static final int MEAN = 1;
  private static final int SQUARES = 2;

  @Override
  public String name() {
    return "weighted_squares";
  }

  @Override
  public DataType valueType() {
    return DataTypes.DoubleType;
  }

  @Override
  public DataType resultType() {
    return DataTypes.DoubleType;
  }

  @Override
  public double[] newAggregationState() {
    return new double[] {0, 0, 0};
  }

  @Override
  public double[] add(double[] state, Object value, long weight) {
    return merge(state, new double[] {(double) weight, (Double) value, 0});
  }

  @Override
  public double[] merge(double[] left, double[] right) {
    double rows = left[ROWS] + right[ROWS];
    double gap = right[MEAN] - left[MEAN];
    double share = rows == 0 ? 0 : right[ROWS] / rows;
    return new double[] {
      rows,
      left[MEAN] + gap * share,
      left[SQUARES] + right[SQUARES] + gap * gap * share * left[ROWS]
    };
  }

  @Override
  public Double produceResult(double[] state) {
    return state[SQUARES];
  }
}
