package io.lanceidx.spark.analysis;

import io.lanceidx.spark.catalog.StreamSink;
import io.lanceidx.spark.read.LanceTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.streaming.OutputMode;

/** Refuses, as it starts, a stream that reads a Lance table or would update rows of one. */
public final class StreamRule extends Rule<LogicalPlan> {
  public static UnsupportedOperationException noSource() {
    return new UnsupportedOperationException(
        "lance-idx does not read a table as a stream. Read it with spark.read, or follow its changes with a Lance tool.");
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.isStreaming()
        && plan.exists(
            node ->
                node instanceof StreamingRelationV2 source
                    && source.table() instanceof LanceTable)) {
      throw noSource();
    }
    if (plan instanceof WriteToStream write
        && (write.sink() instanceof LanceTable || write.sink() instanceof StreamSink)
        && write.outputMode().equals(OutputMode.Update())) {
      throw new UnsupportedOperationException(
          "A stream writes to a Lance table in the output mode append or complete. To update rows, run a MERGE in foreachBatch.");
    }
    return plan;
  }
}
