/**
 * One interface for a column, whatever serves it: which rows satisfy this test, and which values do
 * these rows hold. So there is one filter evaluator and one set of aggregates for every route.
 */
@NullMarked
package io.lanceidx.core.column;

import org.jspecify.annotations.NullMarked;
