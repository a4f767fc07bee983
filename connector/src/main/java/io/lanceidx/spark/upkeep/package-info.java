/** Looks after a table's indexes, fragments and versions, in Spark jobs. */
@NullMarked
package io.lanceidx.spark.upkeep;

import org.jspecify.annotations.NullMarked;
