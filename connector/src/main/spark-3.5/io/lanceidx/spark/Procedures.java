package io.lanceidx.spark;

import io.lanceidx.spark.catalog.TableNames;

/** Spark 3.5 has no {@code CALL}. In the build for Spark 4, this interface answers it. */
interface Procedures {
  TableNames tableNames();
}
