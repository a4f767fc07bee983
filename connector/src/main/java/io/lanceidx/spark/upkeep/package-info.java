/** Builds, checks and describes a table's indexes, in Spark jobs. */
@NullMarked
package io.lanceidx.spark.upkeep;

import org.jspecify.annotations.NullMarked;
