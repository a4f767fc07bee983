/**
 * The one implementation of {@link io.lanceidx.core.storage.Storage}, and the only code that calls
 * lance-core. Nothing outside refers to it: in the bundle it has a class loader of its own.
 *
 * <p>Lance is never given a filter and never asked to search an index: its comparisons differ from
 * Spark's, and it trusts stale indexes.
 */
@NullMarked
package io.lanceidx.core.lance;

import org.jspecify.annotations.NullMarked;
