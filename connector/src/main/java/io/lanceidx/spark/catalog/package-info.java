/** Tables by name, and the statements that make and change them. */
@NullMarked
package io.lanceidx.spark.catalog;

import org.jspecify.annotations.NullMarked;
