package io.lanceidx.core.mask;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.format.DeletionVectors;
import io.lanceidx.core.format.Posting;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.io.Prefetch;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Deletions;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.value.BatchStream;
import io.lanceidx.core.value.ColumnValues;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** The offsets of a fragment that its deletion vector leaves. */
public final class LiveRows {
  private static final int BATCH_ROWS = 1 << 16;

  private record LiveKey(FileIdentity deletions, List<String> dataFiles)
      implements ReadCache.Key<ImmutableRoaringBitmap> {
    @Override
    public long heapBytes(ImmutableRoaringBitmap rows) {
      return rows.getLongSizeInBytes();
    }
  }

  private LiveRows() {}

  /** Throws, naming table and file, if the deletion file is missing or damaged. */
  public static ImmutableRoaringBitmap of(Fragment fragment, ReadContext context) {
    TableLocation location = context.table().location();
    if (fragment.deletions() instanceof Deletions.Opaque opaque) {
      FileIdentity name = new FileIdentity(location.identity(), opaque.name(), 0);
      return context.cached(new LiveKey(name, fragment.dataFiles()), () -> scan(fragment, context));
    }
    if (!(fragment.deletions() instanceof Deletions.InFile file)) {
      return Posting.everyOffsetIn(fragment);
    }
    try {
      return context.cached(
          new LiveKey(FileIdentity.of(location, file.path()), fragment.dataFiles()),
          () -> read(file.path(), fragment, context));
    } catch (UnusableFileException | LanceIdxException error) {
      context.data().requireVersionExists();
      throw new LanceIdxException(
          "Deletion file %s of Lance table %s can't be used: %s.%s"
              .formatted(
                  file.path(),
                  context.table(),
                  error.getMessage(),
                  error instanceof DamagedFileException
                      ? " Restore the file, or read an earlier version."
                      : ""));
    }
  }

  /** Reads the deletion files that are not cached all at once, where each costs a request. */
  public static void prefetch(List<Fragment> fragments, ReadContext context) {
    TableLocation location = context.table().location();
    if (location.store() == TableLocation.Store.LOCAL) {
      return;
    }
    List<Runnable> reads = new ArrayList<>();
    for (Fragment fragment : fragments) {
      if (fragment.deletions() instanceof Deletions.InFile file) {
        LiveKey key = new LiveKey(FileIdentity.of(location, file.path()), fragment.dataFiles());
        if (context.cache().find(key, new ReadMetrics()) == null) {
          TableFiles.of(location)
              .ifPresent(
                  files ->
                      reads.add(
                          () -> context.cache().put(key, parse(files, file.path(), fragment))));
        }
      }
    }
    Prefetch.all(reads, context.checkCancelled());
  }

  private static ImmutableRoaringBitmap parse(TableFiles files, String path, Fragment fragment) {
    return liveOf(DeletionVectors.parse(path, files.readAll(path), fragment), fragment);
  }

  /** Reading the file is hundreds of times faster than a scan, which may work where that fails. */
  private static ImmutableRoaringBitmap read(String path, Fragment fragment, ReadContext context) {
    try {
      return TableFiles.of(context.table().location())
          .map(files -> parse(files, path, fragment))
          .orElseGet(() -> scan(fragment, context));
    } catch (FailedReadException failure) {
      return scan(fragment, context);
    }
  }

  private static ImmutableRoaringBitmap liveOf(ImmutableRoaringBitmap deleted, Fragment fragment) {
    MutableRoaringBitmap live = ImmutableRoaringBitmap.flip(deleted, 0L, fragment.physicalRows());
    live.removeRunCompression(); // Plain words intersect faster than Roaring's ranges do.
    return live;
  }

  /** A scan of row addresses alone opens no data file, and works on every store. */
  private static ImmutableRoaringBitmap scan(Fragment fragment, ReadContext context) {
    long[] words = BitWords.empty(fragment);
    try (BatchStream batches =
        context.data().scan(List.of(fragment), List.of(Column.ROW_ADDRESS), BATCH_ROWS)) {
      batches.forEach(
          batch -> {
            for (long address : ((ColumnValues.Longs) batch.columns().get(0)).values()) {
              BitWords.set(words, (int) address);
            }
          });
    }
    ImmutableRoaringBitmap live = BitWords.toBitmap(words);
    DamagedFileException.check(
        live.getCardinality() == fragment.liveRows(), "it disagrees with the manifest");
    return live;
  }
}
