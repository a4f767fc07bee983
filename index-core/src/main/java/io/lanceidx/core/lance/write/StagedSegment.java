package io.lanceidx.core.lance.write;

import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.lance.index.Index;

/**
 * An index segment whose files are written, and which is part of no table until it is committed.
 */
public record StagedSegment(
    UUID id,
    String index,
    int fieldId,
    List<Integer> fragments,
    long builtFrom,
    Value.Bytes details,
    int version)
    implements Serializable {
  static StagedSegment of(Index built) {
    return new StagedSegment(
        built.uuid(),
        built.name(),
        built.fields().get(0),
        List.copyOf(built.fragments().orElseThrow()),
        built.datasetVersion(),
        new Value.Bytes(built.indexDetails().orElseThrow()),
        built.indexVersion());
  }

  Index covering(List<Integer> fragmentIds) {
    return Index.builder()
        .uuid(id)
        .name(index)
        .fields(List.of(fieldId))
        .fragments(fragmentIds)
        .datasetVersion(builtFrom)
        .indexDetails(details.value())
        .indexVersion(version)
        .createdAt(Instant.now())
        .build();
  }
}
