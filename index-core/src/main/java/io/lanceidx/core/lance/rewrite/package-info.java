/** Moves rows and edits schemas, and compares what is read afterwards with what was read before. */
@NullMarked
package io.lanceidx.core.lance.rewrite;

import org.jspecify.annotations.NullMarked;
