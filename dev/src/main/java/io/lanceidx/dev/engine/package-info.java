/** The contenders, and how each one runs a query. */
@NullMarked
package io.lanceidx.dev.engine;

import org.jspecify.annotations.NullMarked;
