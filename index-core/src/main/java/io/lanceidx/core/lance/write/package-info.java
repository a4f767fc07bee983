/** Writes data files and indexes, and commits them behind the guards that lance-core lacks. */
@NullMarked
package io.lanceidx.core.lance.write;

import org.jspecify.annotations.NullMarked;
