package io.lanceidx.core.lance;

import java.io.Serializable;
import java.util.List;
import org.lance.FragmentMetadata;

/** Fragments whose files are written, and which are part of no table until they are committed. */
public final class StagedFragments implements Serializable {
  private static final long serialVersionUID = 1L;

  public static final StagedFragments NONE = new StagedFragments(List.of());

  private final List<FragmentMetadata> fragments;

  StagedFragments(List<FragmentMetadata> fragments) {
    this.fragments = List.copyOf(fragments);
  }

  public static StagedFragments concat(List<StagedFragments> parts) {
    return new StagedFragments(parts.stream().flatMap(part -> part.fragments.stream()).toList());
  }

  List<FragmentMetadata> fragments() {
    return fragments;
  }

  /** Whether the first of them is stored in this file. */
  boolean startsWith(String dataFile) {
    return !fragments.isEmpty() && fragments.get(0).getFiles().get(0).getPath().equals(dataFile);
  }
}
