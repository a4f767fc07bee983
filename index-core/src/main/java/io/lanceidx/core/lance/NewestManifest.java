package io.lanceidx.core.lance;

import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.Value;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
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
    return location.localFile("_versions").flatMap(NewestManifest::in);
  }

  private static Optional<NewestManifest> in(Path folder) {
    String[] names = folder.toFile().list();
    if (names == null) {
      return Optional.empty();
    }
    try {
      return Arrays.stream(names)
          .filter(NAME.asMatchPredicate())
          .max(Comparator.comparingLong(NewestManifest::versionOf))
          .map(
              name ->
                  new NewestManifest(
                      versionOf(name), new Value.Bytes(LocalFiles.read(folder.resolve(name)))));
    } catch (DamagedFileException | NumberFormatException leftToLance) {
      return Optional.empty();
    }
  }

  private static long versionOf(String name) {
    int digits = name.length() - SUFFIX.length();
    long number = Long.parseUnsignedLong(name, 0, digits, 10);
    return digits == COMPLEMENT_DIGITS ? ~number : number;
  }
}
