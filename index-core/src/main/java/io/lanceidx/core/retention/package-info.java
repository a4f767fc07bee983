/** Says how long versions stay: tags, expiry, and the removal of a table. */
@NullMarked
package io.lanceidx.core.retention;

import org.jspecify.annotations.NullMarked;
