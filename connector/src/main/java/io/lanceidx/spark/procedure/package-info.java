/**
 * The procedures behind {@code CALL}. Spark 3.5 has no such API and its build leaves this package
 * out, so no other package refers to it.
 */
@NullMarked
package io.lanceidx.spark.procedure;

import org.jspecify.annotations.NullMarked;
