package io.lanceidx.core.lance.write;

import com.google.protobuf.ByteString;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.history.NamedFiles;
import io.lanceidx.core.io.Prefetch;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.TableLocation;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

  /** A manifest like another, with just these fragments, numbered from 0. */
  byte[] previewIn(ManifestFile table) {
    Proto.TableManifest.Builder preview = table.standalone().clearFragments();
    for (FragmentMetadata fragment : fragments) {
      Proto.FragmentEntry.Builder entry =
          Proto.FragmentEntry.newBuilder()
              .setId(preview.getFragmentsCount())
              .setRows(fragment.getPhysicalRows());
      for (DataFile file : fragment.getFiles()) {
        entry.addFiles(
            Proto.DataFileEntry.newBuilder()
                .setPath(file.getPath())
                .addAllFieldIds(Arrays.stream(file.getFields()).boxed().toList())
                .addAllColumnNumbers(Arrays.stream(file.getColumnIndices()).boxed().toList())
                .setMajorVersion(file.getFileMajorVersion())
                .setMinorVersion(file.getFileMinorVersion())
                .setSize(file.getFileSizeBytes()));
      }
      Stream.ofNullable(fragment.getRowIdMeta())
          .forEach(ids -> entry.setRowIds(bytesOf(ids.getMetadata())));
      Stream.ofNullable(fragment.getCreatedAtVersionMeta())
          .forEach(versions -> entry.setCreationVersions(bytesOf(versions.getMetadata())));
      Stream.ofNullable(fragment.getLastUpdatedAtVersionMeta())
          .forEach(versions -> entry.setUpdateVersions(bytesOf(versions.getMetadata())));
      preview.addFragments(entry);
    }
    return preview
        .setLastFragmentId(Math.max(table.lastFragmentId(), size()))
        .build()
        .toByteArray();
  }

  private static ByteString bytesOf(String inline) {
    return ByteString.copyFrom(RowLineage.bytesOf(inline));
  }

  /** In the order of their rows. */
  List<String> dataFiles() {
    return fragments.stream()
        .flatMap(fragment -> fragment.getFiles().stream())
        .map(DataFile::getPath)
        .toList();
  }

  /**
   * Throws unless each file is there, at its full size. A full disk or a DROP TABLE may have got in
   * between.
   */
  void requireWhole(TableLocation table) {
    List<DataFile> all =
        fragments.stream().flatMap(fragment -> fragment.getFiles().stream()).toList();
    boolean whole =
        Datasets.call(
            "Can't check what was written to Lance table " + table,
            table,
            () ->
                TableFiles.of(table).stream()
                    .flatMap(
                        files ->
                            Prefetch.map(
                                all,
                                file ->
                                    files
                                        .sizeIfPresent("data/" + file.getPath())
                                        .equals(OptionalLong.of(file.getFileSizeBytes())))
                                .stream())
                    .allMatch(Boolean::booleanValue));
    if (!whole) {
      throw CommitGuard.refusal(
          table,
          "a file that was just written is gone or cut short. The table was dropped meanwhile, or its disk is full. Nothing was committed");
    }
  }

  /** Deletes the files, as far as the store lets it. No commit of them may have landed. */
  public void discard(TableLocation table) {
    try {
      TableFiles.of(table)
          .ifPresent(
              files -> {
                for (String file : dataFiles()) {
                  files.deleteAll(files.filesUnder(NamedFiles.blobFolderOf(file)).keySet());
                  files.delete("data/" + file);
                }
              });
    } catch (UnusableFileException leftToExpiry) {
      LoggerFactory.getLogger(StagedFragments.class)
          .warn("Unused files stay in {}: {}", table, leftToExpiry.getMessage());
    }
  }
}
