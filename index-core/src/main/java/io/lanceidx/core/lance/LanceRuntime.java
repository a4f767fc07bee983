package io.lanceidx.core.lance;

import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.lance.JniLoader;
import org.slf4j.LoggerFactory;

/** The native library and the Arrow memory that every Lance call needs. */
public final class LanceRuntime {
  private static final BufferAllocator ALLOCATOR;

  static {
    ignoreAsyncScannerLookup();
    JniLoader.ensureLoaded();
    ALLOCATOR = new RootAllocator();
  }

  private LanceRuntime() {}

  /** The allocator to pass to Lance. Call this before any other use of {@code org.lance}. */
  public static BufferAllocator allocator() {
    return ALLOCATOR;
  }

  /**
   * The native library starts a thread that looks up {@code AsyncScanner} in the system class
   * loader. Under {@code --jars} it isn't there, and Spark's handler for uncaught exceptions would
   * end the executor. Only the asynchronous API, which is not used here, needs that thread.
   */
  private static void ignoreAsyncScannerLookup() {
    Thread.UncaughtExceptionHandler previous = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, error) -> {
          if (error instanceof NoClassDefFoundError
              && "org/lance/ipc/AsyncScanner".equals(error.getMessage())) {
            return;
          }
          if (previous != null) {
            previous.uncaughtException(thread, error);
          } else {
            LoggerFactory.getLogger(LanceRuntime.class).error("Uncaught in {}", thread, error);
          }
        });
  }
}
