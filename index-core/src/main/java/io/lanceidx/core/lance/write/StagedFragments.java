package io.lanceidx.core.lance.write;

import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.TableLocation;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.slf4j.LoggerFactory;

/** Fragments whose files are written, and which are part of no table until they are committed. */
public final class StagedFragments implements Serializable {
  private static final long serialVersionUID = 1L;

  public static final StagedFragments NONE = new StagedFragments(List.of());

  private final List<FragmentMetadata> fragments;
  private final Set<String> spoiledColumns;

  StagedFragments(List<FragmentMetadata> fragments) {
    this(fragments, Set.of());
  }

  private StagedFragments(List<FragmentMetadata> fragments, Set<String> spoiledColumns) {
    this.fragments = List.copyOf(fragments);
    this.spoiledColumns = Set.copyOf(spoiledColumns);
  }

  public static StagedFragments concat(List<StagedFragments> parts) {
    return new StagedFragments(
        parts.stream().flatMap(part -> part.fragments.stream()).toList(),
        parts.stream().flatMap(part -> part.spoiledColumns.stream()).collect(Collectors.toSet()));
  }

  public int size() {
    return fragments.size();
  }

  /** The columns that did not read back as they were written. With any, there is no commit. */
  public Set<String> spoiledColumns() {
    return spoiledColumns;
  }

  StagedFragments withSpoiled(Set<String> columns) {
    return new StagedFragments(fragments, columns);
  }

  /** What to commit. */
  List<FragmentMetadata> fragments() {
    if (!spoiledColumns.isEmpty()) {
      throw new IllegalStateException("The files don't hold the columns " + spoiledColumns);
    }
    return fragments;
  }

  /** In the order of their rows. */
  List<String> dataFiles() {
    return fragments.stream()
        .flatMap(fragment -> fragment.getFiles().stream())
        .map(DataFile::getPath)
        .toList();
  }

  /** Deletes the files, as far as the store lets it. No commit of them may have landed. */
  public void discard(TableLocation table) {
    try {
      TableFiles.of(table)
          .ifPresent(files -> dataFiles().forEach(file -> files.delete("data/" + file)));
    } catch (UnusableFileException leftToExpiry) {
      LoggerFactory.getLogger(StagedFragments.class)
          .warn("Unused files stay in {}: {}", table, leftToExpiry.getMessage());
    }
  }
}
