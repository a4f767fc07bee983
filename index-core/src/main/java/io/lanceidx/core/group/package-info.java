/** The grouping kernels, which count rows by their ordinals in one or more columns. */
@NullMarked
package io.lanceidx.core.group;

import org.jspecify.annotations.NullMarked;
