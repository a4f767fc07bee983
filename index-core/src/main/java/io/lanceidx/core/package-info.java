/** The engine. */
@NullMarked
package io.lanceidx.core;

import org.jspecify.annotations.NullMarked;
