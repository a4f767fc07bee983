package io.lanceidx.spark.write;

import io.lanceidx.core.change.DeletedRows;
import io.lanceidx.core.change.FragmentDeletion;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.StagedDeletion;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.spark.task.Jobs;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Has tasks write the deletion files of a change. */
final class DeletionFiles {
  /** The driver writes the deletion files of up to this many fragments faster than a job would. */
  private static final int MOST_FRAGMENTS_ON_DRIVER = 8;

  private DeletionFiles() {}

  /** None, if the commit is to write them. */
  static List<StagedDeletion> of(DeletedRows rows, Snapshot base) {
    List<FragmentDeletion> fragments = rows.in(base);
    return fragments.size() <= MOST_FRAGMENTS_ON_DRIVER
        ? List.of()
        : Jobs.runInBatches(
            SparkSession.active(),
            "Write the deletion files of " + base.table(),
            fragments,
            some -> some.write(Engine.ofJvm()));
  }
}
