/** The DataSource V2 read path: table, scan builder, scans and their readers. */
@NullMarked
package io.lanceidx.spark.read;

import org.jspecify.annotations.NullMarked;
