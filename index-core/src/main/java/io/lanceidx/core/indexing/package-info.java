/** Builds and extends index segments, and commits nothing. */
@NullMarked
package io.lanceidx.core.indexing;

import org.jspecify.annotations.NullMarked;
