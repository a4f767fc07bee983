package io.lanceidx.core.format;

import static io.lanceidx.core.io.DamagedFileException.check;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.InvalidProtocolBufferException;
import io.lanceidx.core.io.DamagedFileException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Where deferred compactions took their rows from. A compaction moves rows to new fragments; a
 * deferred one leaves their old addresses in the indexes, and records the moves instead.
 */
public final class AddressRemap {
  private static final String DAMAGED = "the record of its deferred remap is damaged";

  /** The old offsets that survived in one old fragment. */
  private record Survivors(int fragment, ImmutableRoaringBitmap offsets) {}

  /** A new fragment holds {@code rows} of its group's survivors, after the first {@code skip}. */
  private record Origin(List<Survivors> group, long skip, int rows) {}

  private final Map<Integer, Origin> origins = new HashMap<>();

  private AddressRemap() {}

  /** Parses the details of the reuse index; {@code files} reads a file in that index's folder. */
  public static AddressRemap parse(byte[] details, Function<String, byte[]> files) {
    AddressRemap remap = new AddressRemap();
    try {
      Proto.RemapDetails place =
          Proto.RemapDetails.parseFrom(Proto.Typed.parseFrom(details).getMessage());
      check(place.hasInline() || place.hasFile(), DAMAGED);
      Proto.Remaps moves = place.hasInline() ? place.getInline() : external(place.getFile(), files);
      moves
          .getCompactionsList()
          .forEach(compaction -> compaction.getGroupsList().forEach(remap::addGroup));
    } catch (InvalidProtocolBufferException malformed) {
      throw new DamagedFileException(DAMAGED);
    }
    return remap;
  }

  public boolean made(int fragmentId) {
    return origins.containsKey(fragmentId);
  }

  /** For each offset of a fragment that a compaction {@link #made}, its address just before. */
  public long[] previousAddresses(int fragmentId) {
    Origin origin = requireNonNull(origins.get(fragmentId));
    long[] addresses = new long[origin.rows()];
    long position = -origin.skip();
    for (Survivors old : origin.group()) {
      long count = old.offsets().getLongCardinality();
      if (position + count <= 0) {
        position += count;
        continue;
      }
      IntIterator offsets = old.offsets().getIntIterator();
      for (; offsets.hasNext() && position < addresses.length; position++) {
        long address = ((long) old.fragment() << 32) | Integer.toUnsignedLong(offsets.next());
        if (position >= 0) {
          addresses[(int) position] = address;
        }
      }
    }
    return addresses;
  }

  public long heapBytes() {
    return origins.values().stream().mapToLong(origin -> 256 + origin.rows() / 8).sum();
  }

  private void addGroup(Proto.Remaps.Group group) {
    List<Survivors> survivors = survivors(group.getSurvivors().toByteArray());
    long total = survivors.stream().mapToLong(old -> old.offsets().getLongCardinality()).sum();
    int newestOld = survivors.stream().mapToInt(Survivors::fragment).max().orElse(-1);
    long skip = 0;
    for (Proto.Remaps.NewFragment fragment : group.getNewFragmentsList()) {
      int id = toInt(fragment.getId());
      int rows = toInt(fragment.getRows());
      // Fragment ids only grow, so tracing a row back through compactions always ends.
      check(id > newestOld, DAMAGED);
      origins.put(id, new Origin(survivors, skip, rows));
      skip += rows;
    }
    check(skip == total, DAMAGED);
  }

  /** A u64 count, then for each a u32 high half and a portable Roaring bitmap of low halves. */
  private static List<Survivors> survivors(byte[] bytes) {
    check(bytes.length >= 8, DAMAGED);
    List<Survivors> survivors = new ArrayList<>();
    Containers validator = new Containers();
    int at = 8;
    for (long left = LittleEndian.i64(bytes, 0); left != 0; left--) {
      check(bytes.length - at >= 4 && LittleEndian.i32(bytes, at) >= 0, DAMAGED);
      int end = validator.validate(bytes, at + 4, bytes.length);
      ByteBuffer offsets = ByteBuffer.wrap(bytes, at + 4, end - at - 4);
      survivors.add(
          new Survivors(LittleEndian.i32(bytes, at), new ImmutableRoaringBitmap(offsets)));
      at = end;
    }
    return survivors;
  }

  private static Proto.Remaps external(Proto.RemapDetails.File file, Function<String, byte[]> files)
      throws InvalidProtocolBufferException {
    byte[] content = files.apply(file.getName());
    int offset = toInt(file.getOffset());
    int size = toInt(file.getSize());
    check(size <= content.length - offset, DAMAGED);
    return Proto.Remaps.parseFrom(ByteBuffer.wrap(content, offset, size));
  }

  private static int toInt(long number) {
    check(number >= 0 && number <= Integer.MAX_VALUE, DAMAGED);
    return (int) number;
  }
}
