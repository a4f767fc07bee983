package io.lanceidx.core.engine;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.ManifestNames;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.storage.Versions;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionId;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Asks the store for a version. Where it can read the manifest itself, it spares Lance opening the
 * table.
 */
record VersionFinder(Versions lance, TableLocation table) {
  VersionId latest() {
    return fromFiles(this::newest).or(() -> lance.latest(table)).orElseThrow(table::noTable);
  }

  Optional<VersionId> numbered(long number) {
    return ManifestNames.pathsOf(number).stream()
        .filter(any -> number > 0)
        .flatMap(path -> fromFiles(files -> Optional.of(read(files, path, number))).stream())
        .findFirst()
        .or(() -> lance.numbered(table, number));
  }

  private Optional<VersionId> fromFiles(Function<TableFiles, Optional<VersionId>> find) {
    try {
      return TableFiles.of(table).filter(any -> !table.isManaged()).flatMap(find);
    } catch (UnusableFileException leftToLance) {
      return Optional.empty();
    }
  }

  private Optional<VersionId> newest(TableFiles files) {
    return files.listIfCheap(ManifestNames.FOLDER).filter(VersionFinder::holdsNewest).stream()
        .flatMap(listing -> listing.names().stream())
        .filter(name -> ManifestNames.versionOf(name).isPresent())
        .max(Comparator.comparingLong(VersionFinder::numberOf))
        .map(name -> read(files, ManifestNames.FOLDER + "/" + name, numberOf(name)));
  }

  /** A part of a listing will do if it is sorted, and the names put the newest first. */
  private static boolean holdsNewest(TableFiles.Listing listing) {
    List<String> names = listing.names();
    return listing.isComplete()
        || (names.size() > 1
            && names.stream().allMatch(ManifestNames::sortsNewestFirst)
            && names.equals(names.stream().sorted().toList()));
  }

  private static long numberOf(String name) {
    return ManifestNames.versionOf(name).orElseThrow();
  }

  private VersionId read(TableFiles files, String path, long number) {
    return new VersionId(table, number, ManifestFile.committedAt(files.readAll(path)));
  }
}
