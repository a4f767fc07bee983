package io.lanceidx.core.table;

import java.io.Serializable;

/**
 * A horizontal slice of a table.
 *
 * @param physicalRows its offsets run from 0 to this, deleted rows included
 * @param dataFile the name of its first data file, which no other fragment ever has
 */
public record Fragment(int id, int physicalRows, int liveRows, String dataFile, Deletions deletions)
    implements Serializable {}
