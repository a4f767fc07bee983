/**
 * The optimizer rule, for what Spark's V2 API never offers to a source: one rewrite a file. This
 * package and those below it are the only ones that touch Catalyst plans.
 */
@NullMarked
package io.lanceidx.spark.rule;

import org.jspecify.annotations.NullMarked;
