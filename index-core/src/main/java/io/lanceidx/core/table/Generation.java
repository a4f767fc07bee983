package io.lanceidx.core.table;

/**
 * Rows that a writer has flushed to a table's MemWAL, Lance's write-ahead log, and that are not yet
 * merged into the table. They are a small Lance table of their own.
 *
 * @param shard all rows of one primary key go to the same shard
 * @param number a greater one in the same shard is newer
 */
public record Generation(String shard, long number, Snapshot rows) {}
