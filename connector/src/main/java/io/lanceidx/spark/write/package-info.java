/** Saves a DataFrame as a Lance table: tasks write fragments, and the driver makes one commit. */
@NullMarked
package io.lanceidx.spark.write;

import org.jspecify.annotations.NullMarked;
