package io.lanceidx.core.change;

import io.lanceidx.core.table.Snapshot;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that one statement deletes. Lance marks them in their fragments' deletion files, so the
 * indexes stay.
 */
public final class DeletedRows implements Serializable {
  private static final long serialVersionUID = 1L;

  /** By fragment id. */
  private final Map<Integer, RoaringBitmap> offsets = new TreeMap<>();

  public void add(long rowAddress) {
    offsetsIn((int) (rowAddress >>> Integer.SIZE)).add((int) rowAddress);
  }

  public void addAll(DeletedRows others) {
    others.offsets.forEach((fragment, rows) -> offsetsIn(fragment).or(rows));
  }

  /** One for each fragment of the snapshot that has some of the rows. */
  public List<FragmentDeletion> in(Snapshot snapshot) {
    return snapshot.fragments().stream()
        .filter(fragment -> offsets.containsKey(fragment.id()))
        .map(
            fragment ->
                new FragmentDeletion(snapshot.table().id(), fragment, offsetsIn(fragment.id())))
        .toList();
  }

  public Set<Integer> fragments() {
    return offsets.keySet();
  }

  private RoaringBitmap offsetsIn(int fragment) {
    return offsets.computeIfAbsent(fragment, any -> new RoaringBitmap());
  }
}
