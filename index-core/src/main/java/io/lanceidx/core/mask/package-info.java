/** Sets of rows: a fragment's live rows, and the masks that filters leave of them. */
@NullMarked
package io.lanceidx.core.mask;

import org.jspecify.annotations.NullMarked;
