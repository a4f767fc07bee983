/** Translates Catalyst expressions to the engine's filters and keys. */
@NullMarked
package io.lanceidx.spark.translate;

import org.jspecify.annotations.NullMarked;
