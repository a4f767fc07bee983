/** A column in memory, as a dictionary of its values and each row's ordinal in that dictionary. */
@NullMarked
package io.lanceidx.core.decoded;

import org.jspecify.annotations.NullMarked;
