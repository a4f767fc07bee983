/** Options and session settings, parsed and checked. */
@NullMarked
package io.lanceidx.spark.options;

import org.jspecify.annotations.NullMarked;
