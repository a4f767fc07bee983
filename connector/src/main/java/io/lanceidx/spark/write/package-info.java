/** Writes, changes and streams rows. Tasks write files, and the driver makes one commit. */
@NullMarked
package io.lanceidx.spark.write;

import org.jspecify.annotations.NullMarked;
