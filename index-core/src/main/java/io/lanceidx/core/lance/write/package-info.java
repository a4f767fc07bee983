/** Streams batches into data files, around the faults of lance-core's writer. */
@NullMarked
package io.lanceidx.core.lance.write;

import org.jspecify.annotations.NullMarked;
