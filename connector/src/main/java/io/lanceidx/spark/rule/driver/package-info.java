/** Answers small work on the driver, where scheduling a job would take longer than the work. */
@NullMarked
package io.lanceidx.spark.rule.driver;

import org.jspecify.annotations.NullMarked;
