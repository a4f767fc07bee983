package io.lanceidx.spark.sketch;

import io.lanceidx.core.query.Sketch;
import io.lanceidx.spark.compat.Catalyst;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Sketch}, with the rest of its aggregate: how Spark merges the readers' bytes, and what
 * it makes of them.
 */
public interface MergingSketch extends Sketch {
  /** Partial results that say as much as these, and are as few as can be. */
  List<byte[]> merged(List<byte[]> partials);

  DataType resultType();

  /** In Catalyst's form. There are no partial results if there were no rows. */
  @Nullable Object resultOf(List<byte[]> partials);

  /** Spark's aggregate over a column of the readers' bytes. */
  default Expression over(Expression partial) {
    return Catalyst.aggregate(new SketchMerge(this), partial);
  }
}
