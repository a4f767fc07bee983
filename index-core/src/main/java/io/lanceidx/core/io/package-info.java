/** The size and the bytes of a table's files, on every store. */
@NullMarked
package io.lanceidx.core.io;

import org.jspecify.annotations.NullMarked;
