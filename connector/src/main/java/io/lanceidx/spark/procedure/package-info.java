/**
 * The procedures behind {@code CALL}. Spark 3.5 has no such API and its build leaves this package
 * out, so only Spark 4's own {@code Procedures} refers to it.
 */
@NullMarked
package io.lanceidx.spark.procedure;

import org.jspecify.annotations.NullMarked;
