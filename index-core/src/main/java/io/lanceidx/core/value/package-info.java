/**
 * Types and values as Spark sees them: unsigned integers widened, timestamps in microseconds,
 * strings as UTF-8 bytes. Index keys and stored values are converted once, into these.
 */
@NullMarked
package io.lanceidx.core.value;

import org.jspecify.annotations.NullMarked;
