/** Turns given columns into an Arrow schema, and rows into its vectors. */
@NullMarked
package io.lanceidx.core.lance.encode;

import org.jspecify.annotations.NullMarked;
