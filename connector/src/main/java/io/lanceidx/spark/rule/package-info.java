/**
 * The optimizer rule, for what Spark's V2 API never offers to a source. The only package that
 * touches Catalyst plans.
 *
 * <p>One jar serves several Spark versions, and Catalyst's constructors change between them. So
 * plans are copied with {@code makeCopy}, and expressions are built in {@code Catalyst} alone.
 */
@NullMarked
package io.lanceidx.spark.rule;

import org.jspecify.annotations.NullMarked;
