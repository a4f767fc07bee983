package io.lanceidx.core.storage;

import java.util.Arrays;
import java.util.Optional;

/** The versions of Lance's file format that can be written. */
public enum FileFormat {
  V2_0("2.0"),
  V2_1("2.1"),
  V2_2("2.2");

  private final String version;

  FileFormat(String version) {
    this.version = version;
  }

  public static Optional<FileFormat> named(String version) {
    return Arrays.stream(values()).filter(format -> format.version.equals(version)).findFirst();
  }

  /** Format 2.0 reads a NULL struct back as a struct of NULLs. */
  public boolean keepsNullStructs() {
    return this != V2_0;
  }

  public boolean holdsMaps() {
    return this == V2_2;
  }

  @Override
  public String toString() {
    return version;
  }
}
