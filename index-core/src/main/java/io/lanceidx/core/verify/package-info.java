/** Every check of whether an index agrees with its table. */
@NullMarked
package io.lanceidx.core.verify;

import org.jspecify.annotations.NullMarked;
