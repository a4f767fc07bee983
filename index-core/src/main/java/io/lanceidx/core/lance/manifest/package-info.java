/** Finds a table's versions, and describes each as a {@code Snapshot}. */
@NullMarked
package io.lanceidx.core.lance.manifest;

import org.jspecify.annotations.NullMarked;
