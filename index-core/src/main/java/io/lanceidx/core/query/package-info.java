/** What can be asked of a table: filters, grouping keys and aggregates, as closed types. */
@NullMarked
package io.lanceidx.core.query;

import org.jspecify.annotations.NullMarked;
