/**
 * The files of an index segment, read in parts through the cache. What is here knows keys and row
 * ids, and nothing of fragments.
 */
@NullMarked
package io.lanceidx.core.index;

import org.jspecify.annotations.NullMarked;
