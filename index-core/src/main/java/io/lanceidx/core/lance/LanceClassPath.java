package io.lanceidx.core.lance;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.LanceIdxException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;

/**
 * Checks that the lance-core in use is the one that lance-idx was built with. Its classes can't be
 * relocated, because the native library finds them by name. So another jar, such as lance-spark's,
 * may supply them instead, and the mismatch would show as a missing method or a crash.
 */
final class LanceClassPath {
  private static final String DATASET = "org/lance/Dataset.class";

  /** Old releases have other class names, but keep their native library at the same path. */
  private static final String NATIVE_LIBRARY = "nativelib/linux-x86-64/liblance_jni.so";

  /** The build puts a copy of {@link #DATASET} here. */
  private static final String FINGERPRINT = "io/lanceidx/core/lance/lance-core.fingerprint";

  private LanceClassPath() {}

  static void requireOurs(ClassLoader loader) {
    if (!Arrays.equals(bytesOf(loader, DATASET), bytesOf(loader, FINGERPRINT))) {
      throw conflict(jarOf(loader, DATASET));
    }
    if (loader.getResource(NATIVE_LIBRARY) != null
        && !jarOf(loader, NATIVE_LIBRARY).equals(jarOf(loader, DATASET))) {
      throw conflict(jarOf(loader, NATIVE_LIBRARY));
    }
  }

  static byte[] bytesOf(ClassLoader loader, String resource) {
    try (InputStream input = requireNonNull(loader.getResourceAsStream(resource), resource)) {
      return input.readAllBytes();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static String jarOf(ClassLoader loader, String resource) {
    return String.valueOf(loader.getResource(resource))
        .replace(resource, "")
        .replaceAll("^jar:|!/$", "");
  }

  private static LanceIdxException conflict(String jar) {
    return new LanceIdxException(
        "Another lance-core is on the class path, in %s, and lance-idx works only with the one that it was built with. Remove that jar, or use the two in separate Spark applications."
            .formatted(jar));
  }
}
