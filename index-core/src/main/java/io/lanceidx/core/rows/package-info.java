/** Reads the stored values of the rows that masks select. */
@NullMarked
package io.lanceidx.core.rows;

import org.jspecify.annotations.NullMarked;
