/** Reads, lists, writes and deletes a table's files, on every store. */
@NullMarked
package io.lanceidx.core.io;

import org.jspecify.annotations.NullMarked;
