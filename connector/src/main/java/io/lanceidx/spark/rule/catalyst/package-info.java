/**
 * Catalyst's trees from Java. One jar serves several Spark versions, and Catalyst's constructors
 * change between them, so whatever depends on one is here.
 */
@NullMarked
package io.lanceidx.spark.rule.catalyst;

import org.jspecify.annotations.NullMarked;
