package io.lanceidx.core.format;

import static io.lanceidx.core.lance.DamagedFileException.check;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import io.lanceidx.core.lance.DamagedFileException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Where deferred compactions took their rows from.
 *
 * <p>The record is a protobuf {@code Any} whose value (2) holds the mapping inline (1) or points to
 * a file (2: path 1, offset 2, size 3). The mapping is a list of versions (1), each a list of
 * groups (3). A group is a 64-bit Roaring bitmap of the old addresses that survived (1) and its new
 * fragments (3), each an id (1) and a row count (2). Survivors fill the new fragments in order.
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
    UnknownFieldSet content = only(message(ByteString.copyFrom(details)), 2);
    UnknownFieldSet mapping =
        content.hasField(1) ? only(content, 1) : external(only(content, 2), files);
    AddressRemap remap = new AddressRemap();
    for (UnknownFieldSet version : messages(mapping, 1)) {
      messages(version, 3).forEach(remap::addGroup);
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

  private void addGroup(UnknownFieldSet group) {
    List<Survivors> survivors = survivors(bytes(group, 1).toByteArray());
    long total = survivors.stream().mapToLong(old -> old.offsets().getLongCardinality()).sum();
    int newestOld = survivors.stream().mapToInt(Survivors::fragment).max().orElse(-1);
    long skip = 0;
    for (UnknownFieldSet fragment : messages(group, 3)) {
      int id = number(fragment, 1);
      int rows = number(fragment, 2);
      // Ids only grow, which also means that following origins back comes to an end.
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

  private static UnknownFieldSet external(UnknownFieldSet file, Function<String, byte[]> files) {
    byte[] content = files.apply(bytes(file, 1).toStringUtf8());
    int offset = number(file, 2);
    int size = number(file, 3);
    check(size <= content.length - offset, DAMAGED);
    return message(ByteString.copyFrom(content, offset, size));
  }

  private static int number(UnknownFieldSet message, int field) {
    List<Long> values = message.getField(field).getVarintList();
    long value = values.isEmpty() ? 0 : values.get(0);
    check(value >= 0 && value <= Integer.MAX_VALUE, DAMAGED);
    return (int) value;
  }

  private static ByteString bytes(UnknownFieldSet message, int field) {
    List<ByteString> values = message.getField(field).getLengthDelimitedList();
    check(values.size() == 1, DAMAGED);
    return values.get(0);
  }

  private static UnknownFieldSet only(UnknownFieldSet message, int field) {
    return message(bytes(message, field));
  }

  private static List<UnknownFieldSet> messages(UnknownFieldSet message, int field) {
    return message.getField(field).getLengthDelimitedList().stream()
        .map(AddressRemap::message)
        .toList();
  }

  private static UnknownFieldSet message(ByteString bytes) {
    try {
      return UnknownFieldSet.parseFrom(bytes);
    } catch (InvalidProtocolBufferException error) {
      throw new DamagedFileException(DAMAGED);
    }
  }
}
