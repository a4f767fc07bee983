/** JMH benchmarks of the engine alone. */
@NullMarked
package io.lanceidx.dev.kernels;

import org.jspecify.annotations.NullMarked;
