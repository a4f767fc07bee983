/** Loads the native library, and opens datasets. */
@NullMarked
package io.lanceidx.core.lance.runtime;

import org.jspecify.annotations.NullMarked;
