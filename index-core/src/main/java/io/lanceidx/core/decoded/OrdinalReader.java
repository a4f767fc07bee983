package io.lanceidx.core.decoded;

/** The ordinals of one fragment's rows. */
public interface OrdinalReader {
  /** Those at the first {@code count} offsets, which ascend. */
  void gather(int[] offsets, int count, int[] ordinals);
}
