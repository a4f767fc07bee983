/** Sends the keys of filtered tables along joins, to narrow the other tables. */
@NullMarked
package io.lanceidx.spark.rule.transfer;

import org.jspecify.annotations.NullMarked;
