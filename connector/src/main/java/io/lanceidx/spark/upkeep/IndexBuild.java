package io.lanceidx.spark.upkeep;

import io.lanceidx.core.lance.write.IndexChanges;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.TableLocation;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** One task's work: Lance builds an index and commits it. A repeated attempt replaces it. */
record IndexBuild(String name, Column column, IndexKind kind) implements Serializable {
  static void run(SparkSession spark, TableLocation table, List<IndexBuild> builds) {
    List<String> names = builds.stream().map(IndexBuild::name).toList();
    Jobs.run(
        spark,
        "Build %s of %s".formatted(String.join(", ", names), table),
        builds,
        build -> {
          IndexChanges.build(table, build.name(), build.column(), build.kind());
          return build.name();
        });
  }
}
