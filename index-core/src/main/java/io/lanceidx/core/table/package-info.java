/** What a table's manifest says, as plain records. */
@NullMarked
package io.lanceidx.core.table;

import org.jspecify.annotations.NullMarked;
