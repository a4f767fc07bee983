package io.lanceidx.core.lance;

import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;
import org.lance.JniLoader;

/** The native library and the Arrow memory that every Lance call needs. */
public final class LanceRuntime {
  private static volatile @Nullable BufferAllocator allocator;

  private LanceRuntime() {}

  /**
   * The allocator to pass to Lance. Call this before any other use of {@code org.lance}.
   *
   * @throws LanceIdxException if another lance-core comes first on the class path
   */
  public static BufferAllocator allocator() {
    BufferAllocator ready = allocator;
    return ready == null ? start() : ready;
  }

  private static synchronized BufferAllocator start() {
    BufferAllocator ready = allocator;
    if (ready == null) {
      LanceClassPath.requireOurs(LanceRuntime.class.getClassLoader());
      DispatcherThread.prepare();
      JniLoader.ensureLoaded();
      ready = new RootAllocator();
      allocator = ready;
    }
    return ready;
  }
}
