package io.lanceidx.core.lance.runtime;

import java.lang.invoke.MethodHandles;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.lance.JniLoader;

/** The native library and the Arrow memory that every Lance call needs. */
public final class LanceRuntime {
  private static final BufferAllocator ALLOCATOR = start();

  private LanceRuntime() {}

  /** The allocator to pass to Lance. Call this before any other use of {@code org.lance}. */
  public static BufferAllocator allocator() {
    return ALLOCATOR;
  }

  private static BufferAllocator start() {
    DispatcherThread.prepare();
    JniLoader.ensureLoaded();
    findArrowsCodecs();
    return new RootAllocator();
  }

  /**
   * Arrow looks for them once, through the thread's class loader, which would find those of Spark's
   * Arrow.
   */
  private static void findArrowsCodecs() {
    Thread thread = Thread.currentThread();
    ClassLoader callers = thread.getContextClassLoader();
    thread.setContextClassLoader(LanceRuntime.class.getClassLoader());
    try {
      MethodHandles.lookup().ensureInitialized(CompressionCodec.Factory.class);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError("Arrow's codecs are not public.", impossible);
    } finally {
      thread.setContextClassLoader(callers);
    }
  }
}
