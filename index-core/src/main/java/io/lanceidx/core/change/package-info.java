/** The commit protocol: one loop, and one class for each kind of change. */
@NullMarked
package io.lanceidx.core.change;

import org.jspecify.annotations.NullMarked;
