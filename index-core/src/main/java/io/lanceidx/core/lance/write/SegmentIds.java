package io.lanceidx.core.lance.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.zip.CRC32C;

/**
 * Names the index segments that lance-idx builds, so that a later refresh knows which ones it need
 * not compare with their column again.
 *
 * <p>Lance takes any UUID for a segment, and draws a new one whenever it merges or remaps the
 * segment, which is when it can spoil it. The first half of ours is random. The second holds two
 * checksums: one that marks the segment as ours, and one of the other tools' segments in its index,
 * which had just passed that comparison. Where a checksum does not match, the segment is simply
 * compared again.
 */
public final class SegmentIds {
  /** The UUID version for ids of one's own design, and the usual variant. */
  private static final long VERSION = 0x8000L;

  private static final long VARIANT = Long.MIN_VALUE;

  private SegmentIds() {}

  /** A new id, for a segment that will stand beside these sound ones. */
  static UUID beside(Collection<UUID> sound) {
    return sealed((UUID.randomUUID().getMostSignificantBits() & ~0xf000L) | VERSION, sound);
  }

  /** Those of an index's segments that are neither ours nor vouched for by one of ours. */
  public static List<UUID> unproven(Collection<UUID> index) {
    boolean vouchedFor =
        index.stream().anyMatch(id -> id.equals(sealed(id.getMostSignificantBits(), index)));
    return vouchedFor ? List.of() : foreign(index);
  }

  private static UUID sealed(long random, Collection<UUID> index) {
    return new UUID(
        random, markOf(random) << Integer.SIZE | checksum(random + " " + foreign(index)));
  }

  private static List<UUID> foreign(Collection<UUID> index) {
    return index.stream()
        .filter(
            id ->
                id.getLeastSignificantBits() >>> Integer.SIZE
                    != markOf(id.getMostSignificantBits()))
        .sorted()
        .toList();
  }

  private static long markOf(long random) {
    return VARIANT >>> Integer.SIZE | checksum("lance-idx " + random) >>> 2;
  }

  private static long checksum(String text) {
    CRC32C crc = new CRC32C();
    crc.update(text.getBytes(UTF_8));
    return crc.getValue();
  }
}
