package io.lanceidx.spark.read;

import io.lanceidx.core.query.AggregateQuery;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Completes a query with the values of its subqueries and the rows of its dimensions. It runs on
 * the driver.
 */
public interface LateBinding {
  /** Values and rows are in Catalyst's form. */
  AggregateQuery bind(
      AggregateQuery planned, List<@Nullable Object> scalars, List<List<InternalRow>> dimensions);
}
