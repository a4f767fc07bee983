/**
 * The only code that calls lance-core. This package loads the native library and opens datasets;
 * each package below it does one job with them.
 *
 * <p>Lance is never given a filter and never asked to search an index: its comparisons differ from
 * Spark's, and it trusts stale indexes.
 */
@NullMarked
package io.lanceidx.core.lance;

import org.jspecify.annotations.NullMarked;
