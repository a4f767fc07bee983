/** Decides, on the driver, how each fragment is answered and by which task. It reads no posting. */
@NullMarked
package io.lanceidx.core.plan;

import org.jspecify.annotations.NullMarked;
