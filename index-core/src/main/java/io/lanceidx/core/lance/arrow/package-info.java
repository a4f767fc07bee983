/** Turns Arrow's types and vectors into the engine's. */
@NullMarked
package io.lanceidx.core.lance.arrow;

import org.jspecify.annotations.NullMarked;
