/** The storage and the cache that all work is handed, and how a version is found through them. */
@NullMarked
package io.lanceidx.core.engine;

import org.jspecify.annotations.NullMarked;
