/** What a table's manifests and commits tell, about its fragments, its files and its MemWAL. */
@NullMarked
package io.lanceidx.core.history;

import org.jspecify.annotations.NullMarked;
