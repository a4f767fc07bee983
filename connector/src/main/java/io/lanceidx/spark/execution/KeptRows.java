package io.lanceidx.spark.execution;

import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.CustomExec;
import io.lanceidx.spark.compat.CustomPlan;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;
import scala.math.BigInt;

/**
 * The rows of a plan that has run, in the executors' memory or on their disks. They are never
 * computed again, as a second run might give others. Spark frees them once the driver has let go of
 * them.
 */
public final class KeptRows extends CustomPlan {
  private final scala.collection.immutable.List<Attribute> output;
  private final RDD<InternalRow> rows;
  private final long bytes;

  public KeptRows(scala.collection.Seq<Attribute> output, RDD<InternalRow> rows, Long bytes) {
    super(output, rows, bytes);
    this.output = output.toList();
    this.rows = rows;
    this.bytes = bytes;
  }

  static KeptRows of(SparkPlan plan) {
    List<Attribute> columns = List.copyOf(Catalyst.list(plan.output()));
    JavaRDD<InternalRow> kept =
        projected(plan.execute(), List.copyOf(columns), columns).map(InternalRow::copy);
    kept.rdd().localCheckpoint();
    long bytes = kept.map(row -> (long) ((UnsafeRow) row).getSizeInBytes()).fold(0L, Long::sum);
    return new KeptRows(Catalyst.seq(columns), kept.rdd(), bytes);
  }

  /** These values of each row. */
  JavaRDD<InternalRow> projected(List<Expression> values) {
    return projected(rows, values, Catalyst.list(output));
  }

  private static JavaRDD<InternalRow> projected(
      RDD<InternalRow> rows, List<Expression> values, List<Attribute> columns) {
    scala.collection.immutable.List<Expression> results = Catalyst.seq(values);
    scala.collection.immutable.List<Attribute> inputs = Catalyst.seq(columns);
    return rows.toJavaRDD()
        .mapPartitions(
            part -> {
              UnsafeProjection projection = UnsafeProjection.create(results, inputs);
              return StreamSupport.stream(
                      Spliterators.spliteratorUnknownSize(part, Spliterator.ORDERED), false)
                  .<InternalRow>map(projection::apply)
                  .iterator();
            });
  }

  @Override
  public SparkPlan toPhysical(List<SparkPlan> none) {
    return new Exec(output, rows);
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public Statistics stats() {
    return Statistics.apply(
        BigInt.apply(Math.max(1, bytes)), Option.empty(), Statistics.apply$default$3(), false);
  }

  /** Gives them. */
  public static final class Exec extends CustomExec {
    private static final long serialVersionUID = 1L;

    private final scala.collection.immutable.List<Attribute> output;
    private final RDD<InternalRow> rows;

    public Exec(scala.collection.Seq<Attribute> output, RDD<InternalRow> rows) {
      super(output, rows);
      this.output = output.toList();
      this.rows = rows;
    }

    @Override
    public scala.collection.immutable.List<Attribute> output() {
      return output;
    }

    @Override
    public AttributeSet producedAttributes() {
      return outputSet();
    }

    @Override
    public RDD<InternalRow> doExecute() {
      return rows;
    }
  }
}
