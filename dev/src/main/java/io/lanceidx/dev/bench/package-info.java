/** The benchmark: its command line, the timing rule and a fresh JVM for each contender. */
@NullMarked
package io.lanceidx.dev.bench;

import org.jspecify.annotations.NullMarked;
