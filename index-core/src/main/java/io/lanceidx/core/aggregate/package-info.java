/**
 * Evaluators and partial states. An evaluator says what its aggregate needs to know about a
 * column's values, and the column's source picks the cheapest way to find that out.
 */
@NullMarked
package io.lanceidx.core.aggregate;

import org.jspecify.annotations.NullMarked;
