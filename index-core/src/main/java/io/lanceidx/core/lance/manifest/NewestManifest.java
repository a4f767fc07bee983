package io.lanceidx.core.lance.manifest;

import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.Value;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The bytes of a local table's newest manifest, which hold its commit time. Comparing them takes a
 * fraction of the time that Lance needs to open the table.
 */
record NewestManifest(long version, Value.Bytes content) {
  private static final String SUFFIX = ".manifest";

  /** A name is the version, or its complement in 20 digits, which makes the newest sort first. */
  private static final int COMPLEMENT_DIGITS = 20;

  private static final Pattern NAME = Pattern.compile("(\\d{1,18}|18446\\d{15})\\.manifest");

  /** Empty on an object store, and if it can't be read just now. */
  static Optional<NewestManifest> of(TableLocation location) {
    return TableFiles.of(location).flatMap(NewestManifest::in);
  }

  private static Optional<NewestManifest> in(TableFiles files) {
    try {
      return files.listIfCheap("_versions").orElse(List.of()).stream()
          .filter(NAME.asMatchPredicate())
          .max(Comparator.comparingLong(NewestManifest::versionOf))
          .map(
              name ->
                  new NewestManifest(
                      versionOf(name), new Value.Bytes(files.readAll("_versions/" + name))));
    } catch (UnusableFileException | NumberFormatException leftToLance) {
      return Optional.empty();
    }
  }

  private static long versionOf(String name) {
    int digits = name.length() - SUFFIX.length();
    long number = Long.parseUnsignedLong(name, 0, digits, 10);
    return digits == COMPLEMENT_DIGITS ? ~number : number;
  }
}
