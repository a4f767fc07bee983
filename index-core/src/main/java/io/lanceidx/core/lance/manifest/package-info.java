/** Finds a table's version, and describes it as a {@code Snapshot}. */
@NullMarked
package io.lanceidx.core.lance.manifest;

import org.jspecify.annotations.NullMarked;
