package io.lanceidx.core.format;

/** The unit in which an index is read and cached: a posting, or a page. Immutable. */
public interface IndexPart {
  long heapBytes();
}
