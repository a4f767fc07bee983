package io.lanceidx.spark.rule;

import java.io.Serializable;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * The sum of squared distances from the mean, behind variance and standard deviation. It merges
 * means, as Spark does; summing squares would cancel to noise for large values that lie close.
 */
record WeightedSquares() implements WeightedFunction<WeightedSquares.Moments, Double> {
  record Moments(double rows, double mean, double squares) implements Serializable {}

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
  public Moments newAggregationState() {
    return new Moments(0, 0, 0);
  }

  @Override
  public Moments add(Moments state, Object value, long weight) {
    return merge(state, new Moments((double) weight, (Double) value, 0));
  }

  @Override
  public Moments merge(Moments left, Moments right) {
    double rows = left.rows + right.rows;
    double gap = right.mean - left.mean;
    double share = rows == 0 ? 0 : right.rows / rows;
    return new Moments(
        rows,
        left.mean + gap * share,
        left.squares + right.squares + gap * gap * share * left.rows);
  }

  @Override
  public Double produceResult(Moments state) {
    return state.squares;
  }
}
