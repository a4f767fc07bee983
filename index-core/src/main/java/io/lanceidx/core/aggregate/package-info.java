/**
 * Evaluators and partial states. Each aggregate is a fold over value counts, so it says what it
 * needs to know of a column, and the column picks the cheapest way to tell it.
 */
@NullMarked
package io.lanceidx.core.aggregate;

import org.jspecify.annotations.NullMarked;
