/** Finds the fragment and offset that an index means by a row id. */
@NullMarked
package io.lanceidx.core.rowid;

import org.jspecify.annotations.NullMarked;
