/** Finds, makes and drops the tables of a folder or a catalog service by their names. */
@NullMarked
package io.lanceidx.core.catalog;

import org.jspecify.annotations.NullMarked;
