package io.lanceidx.core.storage;

import io.lanceidx.core.format.Proto;
import java.io.Serializable;
import java.util.List;
import java.util.Set;

/**
 * A data file with new values for some columns of a fragment. It has a row for each offset, deleted
 * or not.
 */
public record StagedColumns(int fragment, StagedFragments file) implements Serializable {
  /** Takes the place of a field's id in a data file that no longer serves it. */
  private static final int REPLACED = -2;

  /** The fragment's entry, with this file in place of whichever held the fields. */
  public Proto.FragmentEntry onto(Proto.FragmentEntry entry, Set<Integer> fieldIds) {
    Proto.FragmentEntry.Builder changed = entry.toBuilder().clearFiles();
    for (Proto.DataFileEntry old : entry.getFilesList()) {
      List<Integer> left =
          old.getFieldIdsList().stream().map(id -> fieldIds.contains(id) ? REPLACED : id).toList();
      if (left.stream().anyMatch(id -> id >= 0)) {
        changed.addFiles(old.toBuilder().clearFieldIds().addAllFieldIds(left));
      }
    }
    return changed.addFiles(file.fragments().get(0).files().get(0).toEntry()).build();
  }
}
