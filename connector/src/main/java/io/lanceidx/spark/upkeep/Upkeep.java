package io.lanceidx.spark.upkeep;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.change.OvertakenException;
import io.lanceidx.core.change.Retries;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.verify.OlderWriter;
import io.lanceidx.spark.options.Options;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The table that an operation looks after, and the session that it runs its jobs in. That must be
 * the active one.
 */
public record Upkeep(SparkSession spark, Engine engine, Options options) {
  private static final int MOST_BUILDS = 10;

  public Upkeep(SparkSession spark, Options options) {
    this(spark, Engine.ofJvm(), options);
  }

  TableLocation location() {
    return options.refusingTimeTravel().location();
  }

  /** A query can scan where the indexes can't be listed. Upkeep must not take that for "none". */
  public Snapshot latest() {
    Snapshot snapshot = engine.snapshots().latest(location());
    if (snapshot.failedRead().isPresent()) {
      throw new LanceIdxException(
          "Can't look after Lance table %s: %s."
              .formatted(location(), snapshot.failedRead().get()));
    }
    return snapshot;
  }

  Snapshot latestToChange() {
    options.locationToChange();
    return latest();
  }

  /**
   * Runs a build on the latest version, and again on a later one if another writer overtakes it.
   */
  <T> T building(Function<Snapshot, T> build) {
    return Retries.on(OvertakenException.class, MOST_BUILDS, () -> build.apply(latestToChange()));
  }

  boolean hasOlderWriter(Snapshot snapshot) {
    TableLocation table = snapshot.table().location();
    return Failures.call(
        "Can't index Lance table " + table, table, () -> OlderWriter.shares(engine, snapshot));
  }

  Dataset<Row> rowsOf(Snapshot snapshot) {
    return options.reader(spark).option(Options.VERSION, snapshot.table().version()).load();
  }
}
