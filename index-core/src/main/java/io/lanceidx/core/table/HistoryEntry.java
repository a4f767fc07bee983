package io.lanceidx.core.table;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a table's history.
 *
 * @param operation what made the version; null if nothing tells
 */
public record HistoryEntry(
    long version, Instant committedAt, long rows, @Nullable String operation) {}
