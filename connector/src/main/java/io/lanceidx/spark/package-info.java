/**
 * The entry points of the connector. The public API is the data source name {@code lance-idx}, its
 * options, and the classes in this package; all other packages are internal.
 */
@NullMarked
package io.lanceidx.spark;

import org.jspecify.annotations.NullMarked;
