/**
 * The files of an index segment, read in parts through the cache. What is here knows keys and row
 * ids, and only a zone map knows fragments.
 */
@NullMarked
package io.lanceidx.core.index;

import org.jspecify.annotations.NullMarked;
