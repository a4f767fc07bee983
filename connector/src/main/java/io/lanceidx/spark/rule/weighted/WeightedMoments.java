package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.query.Sketch;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.sketch.Moments;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** The {@link Moments} of a double. */
record WeightedMoments() implements WeightedFunction<byte[], InternalRow> {
  private static final Moments MOMENTS = new Moments(1);

  @Override
  public String name() {
    return "weighted_moments";
  }

  @Override
  public DataType valueType() {
    return DataTypes.DoubleType;
  }

  @Override
  public DataType resultType() {
    return MOMENTS.resultType();
  }

  @Override
  public byte[] newAggregationState() {
    return MOMENTS.newState().toBytes();
  }

  @Override
  public byte[] add(byte[] state, Object value, long weight) {
    Sketch.State totals = MOMENTS.totalsOf(List.of(state));
    totals.add(Value.of((Double) value), weight);
    return totals.toBytes();
  }

  @Override
  public byte[] merge(byte[] left, byte[] right) {
    return MOMENTS.merged(List.of(left, right)).get(0);
  }

  @Override
  public InternalRow produceResult(byte[] state) {
    return MOMENTS.resultOf(List.of(state));
  }
}
