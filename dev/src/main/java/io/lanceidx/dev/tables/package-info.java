/** Puts a workload's tables on disk, as Lance and as a Parquet twin of the live rows. */
@NullMarked
package io.lanceidx.dev.tables;

import org.jspecify.annotations.NullMarked;
