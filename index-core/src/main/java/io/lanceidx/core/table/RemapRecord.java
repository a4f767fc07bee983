package io.lanceidx.core.table;

import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.util.UUID;

/**
 * The details of Lance's fragment reuse index: a protobuf that holds the address mapping of
 * deferred compactions, or points to the file that does.
 */
public record RemapRecord(UUID uuid, Value.Bytes details) implements Serializable {}
