/**
 * The weighted relation: a plan whose rows each stand for a number of a table's rows, and the forms
 * of Spark's aggregate functions that work on such rows.
 */
@NullMarked
package io.lanceidx.spark.rule.weighted;

import org.jspecify.annotations.NullMarked;
