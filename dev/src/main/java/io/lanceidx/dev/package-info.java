/** What the demo and the benchmarks share: folders, errors and a local Spark. */
@NullMarked
package io.lanceidx.dev;

import org.jspecify.annotations.NullMarked;
