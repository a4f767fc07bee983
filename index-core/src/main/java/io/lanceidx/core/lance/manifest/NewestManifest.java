package io.lanceidx.core.lance.manifest;

import io.lanceidx.core.format.ManifestNames;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.Value;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The bytes of a local table's newest manifest, which hold its commit time. Comparing them takes a
 * fraction of the time that Lance needs to open the table.
 */
record NewestManifest(long version, Value.Bytes content) {

  /** Empty on an object store, and if it can't be read just now. */
  static Optional<NewestManifest> of(TableLocation location) {
    return TableFiles.of(location).flatMap(NewestManifest::in);
  }

  private static Optional<NewestManifest> in(TableFiles files) {
    try {
      return files.listIfCheap("_versions").orElse(List.of()).stream()
          .filter(name -> ManifestNames.versionOf(name).isPresent())
          .max(Comparator.comparingLong(NewestManifest::versionOf))
          .map(
              name ->
                  new NewestManifest(
                      versionOf(name), new Value.Bytes(files.readAll("_versions/" + name))));
    } catch (UnusableFileException leftToLance) {
      return Optional.empty();
    }
  }

  private static long versionOf(String name) {
    return ManifestNames.versionOf(name).orElseThrow();
  }
}
