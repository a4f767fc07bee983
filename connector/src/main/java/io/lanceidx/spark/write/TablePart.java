package io.lanceidx.spark.write;

import io.lanceidx.core.change.DeletedRows;
import io.lanceidx.core.change.Rivals;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.task.Parcel;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * The rows of a table that meet a condition. Spark finds them as it would for a query, and so by
 * the indexes.
 */
record TablePart(SparkSession spark, Options options, Column condition) implements Rivals {
  /** Throws for a condition that does not fit the table, and runs nothing. */
  void requireValidIn(TableVersion version) {
    if (Catalyst.isRandom(addressesIn(version))) {
      throw new IllegalArgumentException(
          "The condition of the rows to replace must not be random.");
    }
  }

  DeletedRows rowsIn(TableVersion version) {
    DeletedRows all = new DeletedRows();
    addressesIn(version)
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .mapPartitions(TablePart::collected)
        .collect()
        .forEach(part -> all.addAll(part.open()));
    return all;
  }

  private static Iterator<Parcel<DeletedRows>> collected(Iterator<InternalRow> addresses) {
    DeletedRows rows = new DeletedRows();
    addresses.forEachRemaining(row -> rows.add(row.getLong(0)));
    return List.of(new Parcel<>(rows)).iterator();
  }

  @Override
  public boolean mayBeIn(Snapshot latest, List<Fragment> arrived) {
    Set<Integer> holding = rowsIn(latest.table()).fragments();
    return arrived.stream().anyMatch(fragment -> holding.contains(fragment.id()));
  }

  private Dataset<Row> addressesIn(TableVersion version) {
    return options
        .reader(spark)
        .option(Options.VERSION, version.version())
        .load()
        .where(condition)
        .select(io.lanceidx.core.table.Column.ROW_ADDRESS.root());
  }
}
