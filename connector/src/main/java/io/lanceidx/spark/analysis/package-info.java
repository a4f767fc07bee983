/** Rules that see a statement while Spark analyzes it. */
@NullMarked
package io.lanceidx.spark.analysis;

import org.jspecify.annotations.NullMarked;
