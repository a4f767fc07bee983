/** Hands operations to lance-core. */
@NullMarked
package io.lanceidx.core.lance.commit;

import org.jspecify.annotations.NullMarked;
