/** The one byte-bounded cache of a JVM, and the counters of one reader. */
@NullMarked
package io.lanceidx.core.cache;

import org.jspecify.annotations.NullMarked;
