/**
 * The optimizer rules, for what Spark's V2 API never offers to a source: one logical rewrite a
 * file.
 */
@NullMarked
package io.lanceidx.spark.rule;

import org.jspecify.annotations.NullMarked;
