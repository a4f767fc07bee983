package io.lanceidx.core.change;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.history.MemWalShards;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.table.TableLocation;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Removes an index of any type, even one that lance-core does not know. */
public record RemoveIndex(TableLocation table, String name) implements Change {
  @Override
  public Operation planOn(Head latest) {
    ManifestFile manifest = latest.requireSafe(Set.of(name));
    if (MemWalShards.detailsIn(manifest)
        .filter(log -> log.getKeptIndexesList().contains(name))
        .isPresent()) {
      throw latest.refusal(
          "the writers of its MemWAL, Lance's write-ahead log, need index '%s'".formatted(name));
    }
    return new Operation.ReplaceSegments(
        manifest.indexes().stream()
            .filter(index -> index.getName().equals(name))
            .map(ManifestFile::uuidOf)
            .collect(Collectors.toSet()),
        List.of());
  }
}
