/** What a table's earlier manifests tell about its present fragments. */
@NullMarked
package io.lanceidx.core.history;

import org.jspecify.annotations.NullMarked;
