/** A cache that is bounded in bytes, and the counters of one reader. */
@NullMarked
package io.lanceidx.core.cache;

import org.jspecify.annotations.NullMarked;
