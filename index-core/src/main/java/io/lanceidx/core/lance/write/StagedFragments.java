package io.lanceidx.core.lance.write;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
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

  Set<String> dataFiles() {
    return fragments.stream()
        .flatMap(fragment -> fragment.getFiles().stream())
        .map(org.lance.fragment.DataFile::getPath)
        .collect(Collectors.toSet());
  }
}
