package io.lanceidx.spark.rule.weighted;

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

  /** Both steps keep the order of Spark's own operations, so that huge values overflow as there. */
  @Override
  public double[] add(double[] state, Object value, long weight) {
    double rows = state[ROWS] + (double) weight;
    double gap = (Double) value - state[MEAN];
    double shift = gap * ((double) weight / rows);
    return new double[] {
      rows, state[MEAN] + shift, state[SQUARES] + gap * (gap - shift) * (double) weight
    };
  }

  @Override
  public double[] merge(double[] left, double[] right) {
    double rows = left[ROWS] + right[ROWS];
    double gap = right[MEAN] - left[MEAN];
    double step = rows == 0 ? 0 : gap / rows;
    return new double[] {
      rows,
      left[MEAN] + step * right[ROWS],
      left[SQUARES] + right[SQUARES] + gap * step * left[ROWS] * right[ROWS]
    };
  }

  @Override
  public Double produceResult(double[] state) {
    return state[SQUARES];
  }
}
