/**
 * The engine: plans and answers queries on a Lance table, without Spark. Nothing here is public API
 * but {@link io.lanceidx.core.LanceIdxException}.
 */
@NullMarked
package io.lanceidx.core;

import org.jspecify.annotations.NullMarked;
