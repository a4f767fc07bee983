package io.lanceidx.core.lance.runtime;

import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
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
    return new RootAllocator();
  }
}
