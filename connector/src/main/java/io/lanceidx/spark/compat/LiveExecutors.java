package io.lanceidx.spark.compat;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.BlockManager;

/** Spark has no public list of its executors with their ids. */
public final class LiveExecutors {
  private LiveExecutors() {}

  /** As Spark names a task's location. None in local mode. */
  public static List<String> names() {
    List<String> executors = new ArrayList<>();
    if (SparkSession.active().sparkContext().isLocal()) {
      return executors;
    }
    return PrivateApi.EXECUTOR_LIST
        .attempt(
            () -> {
              BlockManager driver = SparkEnv.get().blockManager();
              driver
                  .master()
                  .getPeers(driver.blockManagerId())
                  .foreach(
                      peer -> executors.add("executor_" + peer.host() + "_" + peer.executorId()));
              return executors;
            })
        .orElse(List.of());
  }
}
