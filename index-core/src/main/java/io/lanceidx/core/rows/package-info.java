/** Which rows of a fragment are meant: live rows, masks, and the places that row ids stand for. */
@NullMarked
package io.lanceidx.core.rows;

import org.jspecify.annotations.NullMarked;
