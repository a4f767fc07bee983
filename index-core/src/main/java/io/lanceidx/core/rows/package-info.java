/**
 * Reads the rows of some fragments: their stored values, or what an index segment lists for them.
 */
@NullMarked
package io.lanceidx.core.rows;

import org.jspecify.annotations.NullMarked;
