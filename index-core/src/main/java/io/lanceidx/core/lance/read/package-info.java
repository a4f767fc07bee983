/** Reads stored columns and index files through lance-core. */
@NullMarked
package io.lanceidx.core.lance.read;

import org.jspecify.annotations.NullMarked;
