package io.lanceidx.core.lance.runtime;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import org.slf4j.LoggerFactory;

/**
 * Keeps a thread of the native library from panicking. The library starts it when it is loaded, and
 * the thread looks up {@code AsyncScanner} in the system class loader. Under {@code --jars} the
 * class isn't there: Rust prints a panic, and Spark's handler for uncaught exceptions ends the
 * executor. Only Lance's asynchronous API, which is not used here, needs the thread.
 */
final class DispatcherThread {
  private static final String SCANNER = "org/lance/ipc/AsyncScanner";

  private DispatcherThread() {}

  /** Call it before the native library is loaded. */
  static void prepare() {
    ClassLoader system = ClassLoader.getSystemClassLoader();
    if (system.getResource(SCANNER + ".class") != null) {
      return;
    }
    try {
      defineScannerIn(system);
    } catch (ReflectiveOperationException
        | IOException
        | InaccessibleObjectException closedByTheJvm) {
      dropTheLookupError();
    }
  }

  /** The thread only looks for two methods. spark-submit opens {@code java.lang} to reflection. */
  private static void defineScannerIn(ClassLoader system)
      throws ReflectiveOperationException, IOException {
    ClassLoader ours = DispatcherThread.class.getClassLoader();
    String name = SCANNER.replace('/', '.');
    // Each loader with a lance-core defines its own copy first, so that its classes keep seeing
    // that one.
    for (ClassLoader loader = ours; loader != null; loader = loader.getParent()) {
      if (loader.getResource(SCANNER + ".class") != null) {
        Class.forName(name, false, loader);
      }
    }
    try (InputStream file = requireNonNull(ours.getResourceAsStream(SCANNER + ".class"))) {
      byte[] code = file.readAllBytes();
      Method define =
          ClassLoader.class.getDeclaredMethod(
              "defineClass", String.class, byte[].class, int.class, int.class);
      define.setAccessible(true);
      define.invoke(system, name, code, 0, code.length);
    }
  }

  /** The panic is still printed, but the JVM lives. */
  private static void dropTheLookupError() {
    Thread.UncaughtExceptionHandler previous = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, error) -> {
          if (error instanceof NoClassDefFoundError && SCANNER.equals(error.getMessage())) {
            return;
          }
          if (previous != null) {
            previous.uncaughtException(thread, error);
          } else {
            LoggerFactory.getLogger(DispatcherThread.class).error("Uncaught in {}", thread, error);
          }
        });
  }
}
