/** Finds, makes and drops the tables of a folder by their names. */
@NullMarked
package io.lanceidx.core.catalog;

import org.jspecify.annotations.NullMarked;
