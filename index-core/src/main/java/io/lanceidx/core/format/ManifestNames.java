package io.lanceidx.core.format;

import java.math.BigInteger;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names of the files in a table's {@code _versions} folder. */
public final class ManifestNames {
  public static final String FOLDER = "_versions";
  public static final String SUFFIX = ".manifest";

  /** A name is the version, or its complement in 20 digits, which makes the newest sort first. */
  private static final int COMPLEMENT_DIGITS = 20;

  private static final Pattern NAME = Pattern.compile("(\\d{1,18}|\\d{20})\\.manifest");

  private ManifestNames() {}

  /** Whether a manifest of this name sorts before those of all older versions. */
  public static boolean sortsNewestFirst(String name) {
    return name.length() == COMPLEMENT_DIGITS + SUFFIX.length();
  }

  /** The two paths that a version's manifest can have. A table uses only one of the two kinds. */
  public static List<String> pathsOf(long version) {
    return Stream.of(Long.toUnsignedString(~version), Long.toString(version))
        .map(name -> FOLDER + "/" + name + SUFFIX)
        .toList();
  }

  /**
   * Empty for any other file, and for a detached version, which is no part of the table's history.
   */
  public static OptionalLong versionOf(String name) {
    if (!NAME.matcher(name).matches()) {
      return OptionalLong.empty();
    }
    int digits = name.length() - SUFFIX.length();
    BigInteger number = new BigInteger(name.substring(0, digits));
    if (digits < COMPLEMENT_DIGITS) {
      return OptionalLong.of(number.longValue());
    }
    return number.bitLength() == Long.SIZE
        ? OptionalLong.of(~number.longValue())
        : OptionalLong.empty();
  }
}
