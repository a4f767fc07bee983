package io.lanceidx.core.storage;

import io.lanceidx.core.history.NamedFiles;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.Prefetch;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.TableLocation;
import java.io.Serializable;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/**
 * Fragments whose files are written, and which are part of no table until they are committed.
 *
 * @param spoiledColumns those that did not read back as they were written. With any, there is no
 *     commit.
 */
public record StagedFragments(List<StagedFragment> fragments, Set<String> spoiledColumns)
    implements Serializable {
  public static final StagedFragments NONE = new StagedFragments(List.of(), Set.of());

  public static StagedFragments concat(List<StagedFragments> parts) {
    return new StagedFragments(
        parts.stream().flatMap(part -> part.fragments.stream()).toList(),
        parts.stream().flatMap(part -> part.spoiledColumns.stream()).collect(Collectors.toSet()));
  }

  public int size() {
    return fragments.size();
  }

  /** The names of their data files, in the order of their rows. */
  public List<String> dataFiles() {
    return files().stream().map(StagedFragment.File::name).toList();
  }

  public long bytes() {
    return files().stream().mapToLong(StagedFragment.File::bytes).sum();
  }

  private List<StagedFragment.File> files() {
    return fragments.stream().flatMap(fragment -> fragment.files().stream()).toList();
  }

  /**
   * Throws unless each file is there, at its full size. A full disk or a DROP TABLE may have got in
   * between.
   */
  public void requireWhole(TableLocation table) {
    boolean whole =
        Failures.call(
            "Can't check what was written to Lance table " + table,
            table,
            () ->
                TableFiles.of(table).stream()
                    .flatMap(
                        store ->
                            Prefetch.map(
                                files(),
                                file ->
                                    store
                                        .sizeIfPresent("data/" + file.name())
                                        .equals(OptionalLong.of(file.bytes())))
                                .stream())
                    .allMatch(Boolean::booleanValue));
    if (!whole) {
      throw new RefusedChangeException(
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
    } catch (UnusableFileException refused) {
      LoggerFactory.getLogger(StagedFragments.class)
          .warn("Unused files stay in {}: {}", table, refused.getMessage());
    }
  }
}
