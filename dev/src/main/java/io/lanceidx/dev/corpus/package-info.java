/** Seeded tables, written as Lance and as a Parquet twin of the live rows. */
@NullMarked
package io.lanceidx.dev.corpus;

import org.jspecify.annotations.NullMarked;
