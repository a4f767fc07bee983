package io.lanceidx.core.storage;

import io.lanceidx.core.value.ColumnType;
import java.io.Serializable;
import java.util.Set;

/**
 * The columns of some rows that are to be written. A type that Lance does not hold is {@link
 * ColumnType.Unreadable}.
 *
 * @param required the names of those that forbid NULL in a table that is made from them
 */
public record GivenColumns(ColumnType.Struct type, Set<String> required, NameRule names)
    implements Serializable {}
