/** What the readers of one task share. */
@NullMarked
package io.lanceidx.core.task;

import org.jspecify.annotations.NullMarked;
