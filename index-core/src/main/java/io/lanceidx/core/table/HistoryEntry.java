package io.lanceidx.core.table;

import java.time.Instant;

/** One entry of a table's history. */
public record HistoryEntry(long version, Instant committedAt, long rows) {}
