/** An index segment, open for the fragments of one task. */
@NullMarked
package io.lanceidx.core.segment;

import org.jspecify.annotations.NullMarked;
