package io.lanceidx.core.storage;

import java.io.Serializable;
import java.util.List;
import java.util.UUID;

/** Segments whose files are written, and the ids of those whose place they are to take. */
public record StagedChange(List<StagedSegment> added, List<UUID> removed) implements Serializable {}
