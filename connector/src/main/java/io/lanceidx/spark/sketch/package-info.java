/** Aggregates whose partial result is more than a number: variances, percentiles and estimates. */
@NullMarked
package io.lanceidx.spark.sketch;

import org.jspecify.annotations.NullMarked;
