/**
 * The only package that calls lance-core. It loads the native library, reads manifests, index files
 * and columns, and keeps away the inputs on which a native panic would abort the JVM.
 *
 * <p>Lance is never given a filter and never asked to search an index: its comparisons differ from
 * Spark's, and it trusts stale indexes.
 */
@NullMarked
package io.lanceidx.core.lance;

import org.jspecify.annotations.NullMarked;
