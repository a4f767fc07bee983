/** Runs work on executors, and carries its inputs and results. */
@NullMarked
package io.lanceidx.spark.task;

import org.jspecify.annotations.NullMarked;
