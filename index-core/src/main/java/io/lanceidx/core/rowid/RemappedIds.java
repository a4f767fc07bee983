package io.lanceidx.core.rowid;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.format.AddressRemap;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnsupportedFileException;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexBinding;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.RemapRecord;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.task.ReadContext;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * Every address that a row has had since its indexes were last remapped. An index file knows the
 * row by one of them, depending on when it was written; fragment ids are never reused, so they
 * can't be confused.
 */
final class RemappedIds {
  private static final long NONE = -1;

  private record RemapKey(String table, UUID uuid) implements ReadCache.Key<AddressRemap> {
    @Override
    public long heapBytes(AddressRemap remap) {
      return remap.heapBytes();
    }
  }

  private RemappedIds() {}

  /** Empty if no deferred compaction made any of the fragments. */
  static Optional<RowIdRanges> of(
      FileIdentity index, List<Fragment> fragments, ReadContext context) {
    AddressRemap remap = remap(context);
    if (fragments.stream().noneMatch(fragment -> remap.made(fragment.id()))) {
      return Optional.empty();
    }
    return Optional.of(
        context.cached(
            new RowIdRanges.Key(index, FragmentState.of(fragments, IndexBinding.RowIds.REMAPPED)),
            () -> {
              RowIdRanges.Builder ranges = new RowIdRanges.Builder();
              for (int slot = 0; slot < fragments.size(); slot++) {
                context.checkCancelled().run();
                addHistory(fragments.get(slot), slot, remap, ranges);
              }
              return new RowIdRanges(ranges.build());
            }));
  }

  private static void addHistory(
      Fragment fragment, int slot, AddressRemap remap, RowIdRanges.Builder ranges) {
    long[] addresses = new long[fragment.physicalRows()];
    Arrays.setAll(addresses, offset -> ((long) fragment.id() << 32) | offset);
    for (boolean more = true; more; more = stepBack(addresses, remap)) {
      for (int offset = 0; offset < addresses.length; offset++) {
        if (addresses[offset] != NONE) {
          ranges.add(addresses[offset], slot, offset);
        }
      }
    }
  }

  /** Replaces each address with the one before it, and tells whether any had one. */
  private static boolean stepBack(long[] addresses, AddressRemap remap) {
    boolean any = false;
    int fragmentId = -1;
    long[] previous = {};
    for (int i = 0; i < addresses.length; i++) {
      if (addresses[i] == NONE) {
        continue;
      }
      if ((int) (addresses[i] >>> 32) != fragmentId) {
        fragmentId = (int) (addresses[i] >>> 32);
        previous = remap.made(fragmentId) ? remap.previousAddresses(fragmentId) : new long[0];
      }
      long offset = addresses[i] & 0xffff_ffffL;
      addresses[i] = offset < previous.length ? previous[(int) offset] : NONE;
      any |= addresses[i] != NONE;
    }
    return any;
  }

  private static AddressRemap remap(ReadContext context) {
    RemapRecord record = requireNonNull(context.table().remap());
    TableLocation location = context.table().location();
    Function<String, byte[]> files =
        name ->
            TableFiles.of(location)
                .orElseThrow(
                    () ->
                        new UnsupportedFileException(
                            "its deferred remap is in a file, and no Hadoop file system is installed to read it"))
                .readAll(
                    IndexSegment.folderOf(record.uuid()) + "/" + name.replaceAll("[^\\w.]", "_"));
    return context.cached(
        new RemapKey(location.identity(), record.uuid()),
        () -> AddressRemap.parse(record.details().value(), files));
  }
}
