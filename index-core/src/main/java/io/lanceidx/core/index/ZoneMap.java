package io.lanceidx.core.index;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.query.Probe;
import io.lanceidx.core.storage.LanceFile;
import io.lanceidx.core.storage.Reads;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * A zone map segment. A <em>zone</em> is a few thousand neighbouring rows of one fragment, and the
 * map has the least and the greatest value of each, deleted rows included.
 */
public final class ZoneMap {
  private static final String FILE = "zonemap.lance";
  private static final int BATCH_ROWS = 4096;
  private static final int ZONE_BYTES = 96;

  private record Zone(long start, PageSummary values) {}

  private record Key(FileIdentity file) implements ReadCache.Key<ZoneMap> {
    @Override
    public long heapBytes(ZoneMap map) {
      return map.heapBytes;
    }
  }

  private final Map<Long, List<Zone>> byFragment = new HashMap<>();
  private long heapBytes;

  private ZoneMap() {}

  /** Every failure is an {@link UnusableFileException}. */
  public static ZoneMap open(Engine engine, TableLocation table, UUID segment, Column column) {
    String path = IndexSegment.folderOf(segment) + "/" + FILE;
    return engine
        .cache()
        .get(
            new Key(FileIdentity.of(table, path)),
            new ReadMetrics(),
            () -> read(engine.storage().reads(), table, path, column));
  }

  /** The offsets at which the probe, which must not throw, may find a row. */
  public Optional<ImmutableRoaringBitmap> candidates(Fragment fragment, Probe probe) {
    return byFirstOffset(fragment)
        .map(
            zones -> {
              MutableRoaringBitmap offsets = new MutableRoaringBitmap();
              zones.forEach(
                  (start, zone) -> {
                    if (zone.results(probe.filter()).contains(probe.wanted())) {
                      offsets.add((long) start, (long) start + zone.rows());
                    }
                  });
              return offsets;
            });
  }

  /**
   * A fragment's zones. Empty unless they cover it exactly: some Lance versions make them too short
   * where rows were deleted before, and then every zone after those rows describes other offsets
   * than it names.
   */
  public Optional<NavigableMap<Integer, PageSummary>> byFirstOffset(Fragment fragment) {
    NavigableMap<Integer, PageSummary> zones = new TreeMap<>();
    long end = 0;
    for (Zone zone : byFragment.getOrDefault((long) fragment.id(), List.of())) {
      if (zone.start() != end) {
        return Optional.empty();
      }
      zones.put((int) end, zone.values());
      end += zone.values().rows();
    }
    return end == fragment.physicalRows() ? Optional.of(zones) : Optional.empty();
  }

  private static ZoneMap read(Reads reads, TableLocation table, String path, Column column) {
    ZoneMap map = new ZoneMap();
    try (LanceFile file = reads.file(table, path)) {
      DamagedFileException.check(
          Stream.of("min", "max")
              .allMatch(end -> file.typeOf(end).equals(Optional.of(column.type()))),
          "its bounds are not the column's type");
      file.read(
          List.of(
              "min", "max", "null_count", "nan_count", "fragment_id", "zone_start", "zone_length"),
          List.of(new LanceFile.Rows(0, file.rows())),
          BATCH_ROWS,
          new ReadMetrics(),
          page -> {
            map.add(page);
            return true;
          });
    }
    return map;
  }

  private void add(LanceFile.Page page) {
    ColumnValues least = page.values("min");
    ColumnValues greatest = page.values("max");
    long[] nulls = ((ColumnValues.Longs) page.values("null_count")).values();
    long[] nans = ((ColumnValues.Longs) page.values("nan_count")).values();
    long[] fragments = page.rowIds("fragment_id");
    long[] starts = page.rowIds("zone_start");
    long[] lengths = page.rowIds("zone_length");
    for (int row = 0; row < page.size(); row++) {
      DamagedFileException.check(
          lengths[row] > 0 && lengths[row] <= Integer.MAX_VALUE, "a zone is damaged");
      // Lance's bounds may leave NaN out, which Spark holds greater than all.
      Value last = nans[row] > 0 ? Value.ofNull() : greatest.get(row);
      PageSummary values =
          PageSummary.of((int) lengths[row], (int) nulls[row], least.get(row), last);
      byFragment
          .computeIfAbsent(fragments[row], any -> new ArrayList<>())
          .add(new Zone(starts[row], values));
      heapBytes += ZONE_BYTES + 2 * last.heapBytes();
    }
  }
}
