package io.lanceidx.core.lance.manifest;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The copy of a manifest by which a table is read, where Lance would misread the table's own.
 *
 * <ul>
 *   <li>Some old Lance versions gave two fragments one id, and Lance finds only one of them by it.
 *       In the copy, the later one has a new id.
 *   <li>A branch that was made through a relative path names its table's files by that path, which
 *       Lance takes from the working directory.
 * </ul>
 */
final class MendedManifest {
  private MendedManifest() {}

  static boolean repeatsIds(List<Fragment> fragments) {
    return fragments.stream().map(Fragment::id).distinct().count() < fragments.size();
  }

  /** Null if the table's own will do. The copy has no indexes. */
  static Value.@Nullable Bytes of(
      TableLocation table, @Nullable ManifestFile manifest, List<Fragment> fragments) {
    if (manifest == null) {
      if (repeatsIds(fragments)) {
        throw unreadable(table);
      }
      return null;
    }
    List<Proto.TableManifest.Base> bases = manifest.basesOf(table.uri());
    if (!repeatsIds(fragments) && bases.equals(manifest.content().getBasesList())) {
      return null;
    }
    Proto.TableManifest.Builder copy = manifest.standalone().clearBases().addAllBases(bases);
    if (repeatsIds(fragments)) {
      renumber(
          copy,
          Math.max(manifest.lastFragmentId(), Collections.max(manifest.fragments().keySet())),
          table);
    }
    return new Value.Bytes(copy.build().toByteArray());
  }

  private static void renumber(Proto.TableManifest.Builder copy, int lastId, TableLocation table) {
    int next = lastId;
    Set<Long> seen = new HashSet<>();
    List<Proto.FragmentEntry> fragments = new ArrayList<>();
    for (Proto.FragmentEntry fragment : copy.getFragmentsList()) {
      if (seen.add(fragment.getId())) {
        fragments.add(fragment);
      } else if (fragment.hasDeletionFile()) { // Its name holds the fragment's id.
        throw unreadable(table);
      } else {
        fragments.add(fragment.toBuilder().setId(++next).build());
      }
    }
    fragments.sort(Comparator.comparingLong(Proto.FragmentEntry::getId));
    copy.clearFragments().addAllFragments(fragments).setLastFragmentId(next);
  }

  private static LanceIdxException unreadable(TableLocation table) {
    return new LanceIdxException(
        "Can't read Lance table %s: two of its fragments have one id, and can't be told apart. Copy it with the tool that made it."
            .formatted(table));
  }
}
