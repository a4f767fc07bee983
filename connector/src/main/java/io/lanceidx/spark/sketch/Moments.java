package io.lanceidx.spark.sketch;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/**
 * The count, the means and the sums of squared distances from them, behind variances, covariances
 * and correlations. It moves the means row by row, in the order of Spark's own operations. Summing
 * squares would cancel to noise for large values that lie close.
 *
 * @param arguments 1 or 2, all doubles
 */
public record Moments(int arguments) implements MergingSketch {
  /** The fields of its result, named as in Spark's aggregation buffers. */
  private static final List<String> FIELDS = List.of("n", "xAvg", "yAvg", "xMk", "yMk", "ck");

  private static final Map<String, String> OF_ONE_ARGUMENT = Map.of("avg", "xAvg", "m2", "xMk");

  /** The field of its result that stands for one of Spark's buffer. */
  public static Expression field(Expression result, String name) {
    return new GetStructField(
        result, FIELDS.indexOf(OF_ONE_ARGUMENT.getOrDefault(name, name)), Option.empty());
  }

  @Override
  public Totals newState() {
    return new Totals(arguments);
  }

  @Override
  public List<byte[]> merged(List<byte[]> partials) {
    return List.of(totalsOf(partials).toBytes());
  }

  @Override
  public DataType resultType() {
    return DataTypes.createStructType(
        FIELDS.stream()
            .map(name -> DataTypes.createStructField(name, DataTypes.DoubleType, false))
            .toList());
  }

  @Override
  public InternalRow resultOf(List<byte[]> partials) {
    return new GenericInternalRow(Arrays.stream(totalsOf(partials).values()).boxed().toArray());
  }

  /** The state that has seen the rows of all these. */
  public Totals totalsOf(List<byte[]> partials) {
    Totals totals = newState();
    for (int partial = 0; partial < partials.size(); partial++) {
      double[] values = new double[FIELDS.size()];
      ByteBuffer.wrap(partials.get(partial)).asDoubleBuffer().get(values);
      // Merging with no rows is not harmless: for huge values it multiplies infinity by 0.
      if (partial == 0) {
        totals.set(values);
      } else {
        totals.merge(values);
      }
    }
    return totals;
  }

  @Override
  public String toString() {
    return "MOMENTS";
  }

  /** Its fields are those of the result. */
  public static final class Totals implements State {
    private final int arguments;
    private double rows;
    private double meanOfX;
    private double meanOfY;
    private double squaresOfX;
    private double squaresOfY;
    private double products;

    private Totals(int arguments) {
      this.arguments = arguments;
    }

    @Override
    public void addAll(long[] bits, long times) {
      double weight = (double) times;
      for (int at = 0; at < bits.length; at += arguments) {
        double y = Double.longBitsToDouble(bits[at + arguments - 1]);
        double gapOfX = Double.longBitsToDouble(bits[at]) - meanOfX;
        double gapOfY = y - meanOfY;
        rows += weight;
        double shiftOfX = gapOfX / (rows / weight);
        double shiftOfY = gapOfY / (rows / weight);
        meanOfX += shiftOfX;
        meanOfY += shiftOfY;
        squaresOfX += gapOfX * (gapOfX - shiftOfX) * weight;
        squaresOfY += gapOfY * (gapOfY - shiftOfY) * weight;
        products += gapOfX * (y - meanOfY) * weight;
      }
    }

    private void set(double[] values) {
      rows = values[0];
      meanOfX = values[1];
      meanOfY = values[2];
      squaresOfX = values[3];
      squaresOfY = values[4];
      products = values[5];
    }

    private void merge(double[] other) {
      double all = rows + other[0];
      double gapOfX = other[1] - meanOfX;
      double gapOfY = other[2] - meanOfY;
      double stepOfX = all == 0 ? 0 : gapOfX / all;
      double stepOfY = all == 0 ? 0 : gapOfY / all;
      meanOfX = rows == 0 ? other[1] : meanOfX + stepOfX * other[0];
      meanOfY = rows == 0 ? other[2] : meanOfY + stepOfY * other[0];
      squaresOfX += other[3] + gapOfX * stepOfX * rows * other[0];
      squaresOfY += other[4] + gapOfY * stepOfY * rows * other[0];
      products += other[5] + gapOfX * stepOfY * rows * other[0];
      rows = all;
    }

    private double[] values() {
      return new double[] {rows, meanOfX, meanOfY, squaresOfX, squaresOfY, products};
    }

    @Override
    public long heapBytes() {
      return 80;
    }

    @Override
    public byte[] toBytes() {
      ByteBuffer bytes = ByteBuffer.allocate(FIELDS.size() * Double.BYTES);
      bytes.asDoubleBuffer().put(values());
      return bytes.array();
    }
  }
}
