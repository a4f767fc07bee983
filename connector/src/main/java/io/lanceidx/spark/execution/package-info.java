/** Our own plan nodes, and the work that they do on the driver. */
@NullMarked
package io.lanceidx.spark.execution;

import org.jspecify.annotations.NullMarked;
